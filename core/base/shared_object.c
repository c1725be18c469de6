#include "core/base/shared_object.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct link_map *map_of(void *handle) {
    struct link_map *map;
    CHECK(dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0);
    return map;
}

static const Elf64_Ehdr *header_of(const SharedObject *object) {
    return (const Elf64_Ehdr *)object->file;
}

static const Elf64_Shdr *section_at(const SharedObject *object, size_t index) {
    return (const Elf64_Shdr *)(object->file + header_of(object)->e_shoff) + index;
}

static const char *contents_at(const SharedObject *object, size_t index) {
    return object->file + section_at(object, index)->sh_offset;
}

static const Elf64_Shdr *find_section(const SharedObject *object, const char *name) {
    const char *names = contents_at(object, header_of(object)->e_shstrndx);
    for (size_t index = 0; index < header_of(object)->e_shnum; index++)
        if (strcmp(names + section_at(object, index)->sh_name, name) == 0)
            return section_at(object, index);
    return NULL;
}

const char *shared_object_section(const SharedObject *object, const char *name, size_t *bytes) {
    const Elf64_Shdr *section = find_section(object, name);
    *bytes = section ? section->sh_size : 0;
    return section ? object->file + section->sh_offset : NULL;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const Definition *)a)->name, ((const Definition *)b)->name);
}

// A linker makes hidden symbols local. It either leaves their visibility, or lists them under a
// file with no name.
static void read_definitions(SharedObject *object, const Elf64_Shdr *table, uintptr_t base) {
    const Elf64_Sym *symbols = (const Elf64_Sym *)(object->file + table->sh_offset);
    const char *names = contents_at(object, table->sh_link);
    bool is_in_named_file = false;
    for (size_t index = 0; index < table->sh_size / sizeof *symbols; index++) {
        const Elf64_Sym *symbol = &symbols[index];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FILE)
            is_in_named_file = names[symbol->st_name];
        bool is_static = is_in_named_file && ELF64_ST_BIND(symbol->st_info) == STB_LOCAL &&
                         ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
        if (!is_static && symbol->st_shndx != SHN_UNDEF)
            VECTOR_PUSH(&object->definitions,
                        (Definition){names + symbol->st_name, (void *)(base + symbol->st_value),
                                     symbol->st_size});
    }
    qsort(object->definitions.items, object->definitions.count, sizeof(Definition), compare_names);
}

// The loader needs no sections, and so accepts a file that has lost them.
static bool has_sections(const SharedObject *object) {
    const Elf64_Ehdr *header = header_of(object);
    return header->e_shnum &&
           header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) <= object->file_bytes;
}

bool shared_object_open(SharedObject *object, void *handle) {
    int file = open(map_of(handle)->l_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    *object = (SharedObject){.file_bytes = (size_t)lseek(file, 0, SEEK_END)};
    object->file = mmap(NULL, object->file_bytes, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (object->file == MAP_FAILED)
        return false;
    if (!has_sections(object)) {
        shared_object_close(object);
        errno = ENOEXEC;
        return false;
    }
    read_definitions(object, find_section(object, ".symtab") ?: find_section(object, ".dynsym"),
                     map_of(handle)->l_addr);
    return true;
}

void shared_object_close(SharedObject *object) {
    munmap((void *)object->file, object->file_bytes);
    VECTOR_FREE(&object->definitions);
}

const Definition *shared_object_find(const SharedObject *object, const char *name) {
    return bsearch(&(Definition){name}, object->definitions.items, object->definitions.count,
                   sizeof(Definition), compare_names);
}

void shared_object_finalize(void *handle) {
    const struct link_map *map = map_of(handle);
    void (*const *destructors)(void) = NULL;
    size_t count = 0;
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_FINI_ARRAY)
            destructors = (void (*const *)(void))(map->l_addr + entry->d_un.d_ptr);
        else if (entry->d_tag == DT_FINI_ARRAYSZ)
            count = entry->d_un.d_val / sizeof *destructors;
    }
    while (destructors && count)
        destructors[--count]();
}
