// Finds and loads modules. A specifier is a path, relative to the file that imports it, or a file:
// URL. A realm has one module for each real path and type.
#include "core/builtins/json.h"
#include "core/runtime/module.h"
#include "core/runtime/runtime_functions.h"
#include "core/runtime/source_file.h"

#include <errno.h>

#define FILE_SCHEME "file://"

static Script *script_of(const Function *function) {
    return widen(function_info(function)->script);
}

// Up to and including the last slash.
static String *directory_of(Vm *vm, String *path) {
    Text text = string_text(vm, path);
    uint32_t end = text.length;
    while (end && text_at(text, end - 1) != '/')
        end--;
    return string_slice(vm, path, 0, end);
}

// Turns a file: URL into its path, in place.
static void decode_file_url(char *url) {
    Text text = text_from_ascii(url);
    for (uint32_t i = strlen(FILE_SCHEME); i < text.length; i++) {
        int32_t escaped = text.latin1[i] == '%' ? text_hex_value(text, i + 1, 2) : -1;
        *url++ = (char)(escaped > 0 ? escaped : text.latin1[i]);
        i += escaped > 0 ? 2 : 0;
    }
    *url = 0;
}

static String *file_url_of(Vm *vm, String *path) {
    STRING_BUILDER(url);
    string_builder_append_ascii(&url, FILE_SCHEME);
    uint8_t *bytes = (uint8_t *)string_to_utf8(vm, path, NULL);
    for (const uint8_t *byte = bytes; *byte; byte++) {
        const char *hex = "0123456789ABCDEF";
        if (*byte > ' ' && *byte < 0x7F && !strchr("\"#%<>?\\^`{|}", *byte))
            string_builder_append_unit(&url, *byte);
        else
            string_builder_append_ascii(&url, (char[]){'%', hex[*byte >> 4], hex[*byte & 15], 0});
    }
    free(bytes);
    return string_builder_finish(vm, &url);
}

// The real path, which the caller frees. `referrer` may be NULL.
static char *resolve_specifier(Vm *vm, const Script *referrer, String *specifier) {
    Text text = string_text(vm, specifier), scheme = text_from_ascii(FILE_SCHEME);
    bool is_url = text_equals(text_slice(text, 0, MIN(scheme.length, text.length)), scheme);
    String *joined = specifier;
    if (referrer && !is_url && text.length && text_at(text, 0) != '/')
        joined = TRY_POINTER(string_concat(vm, directory_of(vm, referrer->name), specifier));
    size_t size;
    char *path = string_to_utf8(vm, joined, &size);
    bool has_nul = strlen(path) != size;
    if (is_url)
        decode_file_url(path);
    char *real_path = has_nul ? NULL : realpath(path, NULL);
    const char *cause = strerror(has_nul ? ENOENT : errno);
    free(path);
    if (!real_path && referrer)
        throw_error(vm, ERROR_PLAIN, "Cannot find module '%S' imported from %S: %s", specifier,
                    referrer->name, cause);
    else if (!real_path)
        throw_error(vm, ERROR_PLAIN, "cannot read %S: %s", specifier, cause);
    return real_path;
}

static ModuleCode json_module_code(Vm *vm, Value value) {
    ModuleEntry *entry = RECORD_NEW(vm, ModuleEntry);
    entry->kind = int32_value(MODULE_LOCAL_EXPORT);
    entry->export_name = (String *)key_name(vm->names.default_);
    entry->binding = binding_new(vm, value, BINDING_MUTABLE);
    ValueArray *entries = value_array_new(vm, 1);
    entries->values[0] = cell_value(entry);
    return (ModuleCode){.requests = vm->empty_array, .entries = entries};
}

static Module *module_new(Vm *vm, String *path, ModuleCode code) {
    Module *module = heap_allocate_pinned(vm, CELL_MODULE, NULL, sizeof(Module));
    module->path = path;
    module->code = code;
    module->dependencies = value_array_new(vm, code.requests->length);
    module->exports = object_new_with_prototype(vm, NULL);
    object_make_unique(vm, module->exports);
    module->star_exports = array_new(vm, ELEMENTS_PACKED_ANY, 0);
    module->async_parents = array_new(vm, ELEMENTS_PACKED_ANY, 0);
    module->cycle_root = module;
    for (uint32_t i = 0; i < code.entries->length; i++) {
        const ModuleEntry *entry = as_pointer(code.entries->values[i]);
        if (as_int32(entry->kind) == MODULE_STAR_EXPORT)
            array_append(vm, module->star_exports, cell_value(entry));
        else if (as_int32(entry->kind) != MODULE_IMPORT)
            object_put_direct(vm, module->exports, key_from_string(vm, entry->export_name),
                              cell_value(entry), PROPERTY_DEFAULT);
    }
    if (code.function)
        STORE(vm, script_of(code.function), module, module);
    else
        module->status = MODULE_EVALUATED;
    return module;
}

MAY_COLLECT static Module *load_file(Vm *vm, Realm *realm, const char *file, bool is_json) {
    String *path = TRY_POINTER(string_from_utf8(vm, file, strlen(file)));
    String *typed_path =
        TRY_POINTER(string_concat(vm, string_from_ascii(vm, is_json ? "json:" : "js:"), path));
    Key key = key_from_string(vm, typed_path);
    PropertyInfo known = object_find(vm, realm->modules, key_name(key));
    if (known.exists)
        return as_pointer(object_read(realm->modules, known));

    ROOT(vm, path);
    ROOT(vm, key);
    String *source = TRY_POINTER(source_file_read(vm, file));
    ModuleCode code;
    if (is_json)
        code = json_module_code(vm, TRY_POINTER(json_parse(vm, source)));
    else
        TRY_POINTER(compile_module(vm, realm, source, path, &code));
    Module *module = module_new(vm, path, code);
    object_add(vm, realm->modules, key_name(key), cell_value(module), PROPERTY_DEFAULT);
    return module;
}

static bool spells(Vm *vm, Value string, const char *word) {
    return text_equals(string_text(vm, as_string(string)), text_from_ascii(word));
}

// Whether a request asks for JSON. An unknown key is an error of the given type.
static Maybe asks_for_json(Vm *vm, const ModuleRequest *request, ErrorType unknown_key_error) {
    const ValueArray *attributes = request->attributes;
    for (uint32_t i = 0; i < attributes->length; i += 2) {
        if (!spells(vm, attributes->values[i], "type"))
            TRY_MAYBE(throw_error(vm, unknown_key_error, "Import attribute %V is not supported",
                                  attributes->values[i]));
        if (!spells(vm, attributes->values[i + 1], "json"))
            TRY_MAYBE(
                throw_type_error(vm, "Module type %V is not supported", attributes->values[i + 1]));
    }
    return maybe_of(attributes->length);
}

// HostLoadImportedModule.
MAY_COLLECT static Module *load(Vm *vm, Realm *realm, const Script *referrer, String *specifier,
                                bool is_json) {
    char *file = TRY_POINTER(resolve_specifier(vm, referrer, specifier));
    Module *module = load_file(vm, realm, file, is_json);
    free(file);
    return module;
}

static void add_if_new(ModuleList *list, Module *module) {
    if (module->status == MODULE_NEW && !module->is_visited) {
        module->is_visited = true;
        VECTOR_PUSH(list, module);
    }
}

MAY_COLLECT static bool load_dependencies(Vm *vm, Realm *realm, Module *module, ModuleList *found) {
    for (uint32_t i = 0; i < module->dependencies->length; i++) {
        Module *dependency = as_pointer(module->dependencies->values[i]);
        if (!dependency) {
            const ModuleRequest *request = as_pointer(module->code.requests->values[i]);
            bool is_json = TRY_BOOL(asks_for_json(vm, request, ERROR_SYNTAX));
            dependency = TRY_BOOL(
                load(vm, realm, script_of(module->code.function), request->specifier, is_json));
            STORE_VALUE(vm, module->dependencies, values[i], cell_value(dependency));
        }
        add_if_new(found, dependency);
    }
    return true;
}

// Loads a module with everything that it needs, and links whatever of that is new.
MAY_COLLECT static Module *load_and_link(Vm *vm, Realm *realm, const Script *referrer,
                                         String *specifier, bool is_json) {
    Module *root = TRY_POINTER(load(vm, realm, referrer, specifier, is_json));
    ModuleList found = {0};
    add_if_new(&found, root);
    bool succeeded = true;
    for (uint32_t i = 0; i < found.count && succeeded; i++)
        succeeded = load_dependencies(vm, realm, found.items[i], &found);
    VECTOR_FOR_EACH (module, &found)
        (*module)->is_visited = false;
    succeeded = succeeded && modules_link(vm, found.items, found.count);
    VECTOR_FREE(&found);
    return succeeded ? root : NULL;
}

Promise *module_run(Vm *vm, Realm *realm, const char *path) {
    String *specifier = TRY_POINTER(string_from_utf8(vm, path, strlen(path)));
    return module_evaluate(vm, TRY_POINTER(load_and_link(vm, realm, NULL, specifier, false)));
}

// Code from eval or a Function constructor belongs to the file that it came from.
static Script *file_script_of(Value function) {
    Script *script = script_of(as_function(function));
    return script->parent ?: script;
}

Value runtime_import_meta(Vm *vm, Value function) {
    Module *module = (Module *)file_script_of(function)->module;
    if (module->meta)
        return cell_value(module->meta);
    String *directory = directory_of(vm, module->path);
    const struct {
        const char *name;
        String *value;
    } properties[] = {{"dirname", string_slice(vm, directory, 0, MAX(directory->length - 1, 1))},
                      {"filename", module->path},
                      {"url", file_url_of(vm, module->path)}};
    Object *meta = object_new_with_prototype(vm, NULL);
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        object_put_direct(vm, meta, key_from_ascii(vm, properties[i].name),
                          cell_value(properties[i].value), PROPERTY_DEFAULT);
    STORE(vm, module, meta, meta);
    return cell_value(meta);
}

// One call of import(). Its module loads in a job, so never in the middle of another's evaluation.
typedef struct DynamicImport {
    Cell cell;
    Promise *promise;
    Value caller;
    ModuleRequest *request;
    Value is_json;
    Module *module;
} DynamicImport;

MAY_COLLECT static Value finish_import(Vm *vm, Value state, Value argument, bool is_rejection) {
    const DynamicImport *import = as_pointer(state);
    if (is_rejection)
        promise_reject(vm, import->promise, argument);
    else
        promise_resolve(vm, import->promise, module_namespace(vm, import->module)->value);
    return VALUE_UNDEFINED;
}

MAY_COLLECT static Value continue_import(Vm *vm, Value state, Value argument, bool is_rejection) {
    DynamicImport *import = as_pointer(state);
    ROOT(vm, import);
    Module *module = load_and_link(vm, function_realm(as_function(import->caller)),
                                   file_script_of(import->caller), import->request->specifier,
                                   is_true(import->is_json));
    if (!module)
        return finish_import(vm, cell_value(import), take_exception(vm), true);
    STORE(vm, import, module, module);
    Promise *evaluation = module_evaluate(vm, module);
    promise_when_settled(vm, evaluation, finish_import, cell_value(import));
    return VALUE_UNDEFINED;
}

// The keys and values of `options.with`, in turn.
MAY_COLLECT static ValueArray *read_attributes(Vm *vm, Value options) {
    Value with = is_object(options)
                     ? TRY_POINTER(value_get(vm, options, key_from_ascii(vm, "with")))
                     : options;
    if (is_undefined(with))
        return vm->empty_array;
    if (!is_object(with))
        TRY_POINTER(
            throw_type_error(vm, "The options of import() and their `with` must be objects"));
    ROOT(vm, with);
    KeyList *keys = TRY_POINTER(object_enumerable_keys(vm, as_object(with)));
    ROOT(vm, keys);
    ValueArray *attributes = value_array_new(vm, 2 * keys->length);
    ROOT(vm, attributes);
    for (uint32_t i = 0; i < keys->length; i++) {
        Value value =
            TRY_POINTER(value_get(vm, with, key_from_string(vm, as_string(keys->keys[i]))));
        if (!is_string(value))
            TRY_POINTER(
                throw_type_error(vm, "Import attribute %V must be a string", keys->keys[i]));
        STORE_VALUE(vm, attributes, values[2 * i], keys->keys[i]);
        STORE_VALUE(vm, attributes, values[2 * i + 1], value);
    }
    return attributes;
}

MAY_COLLECT static ModuleRequest *read_request(Vm *vm, Value specifier, Value options) {
    ROOT(vm, options);
    String *text = TRY_POINTER(to_string(vm, specifier));
    ROOT(vm, text);
    ValueArray *attributes = TRY_POINTER(read_attributes(vm, options));
    ModuleRequest *request = RECORD_NEW(vm, ModuleRequest);
    request->specifier = text;
    request->attributes = attributes;
    return request;
}

Value runtime_import_dynamically(Vm *vm, Value function, Value specifier, Value options) {
    ROOT(vm, function);
    ModuleRequest *request = read_request(vm, specifier, options);
    Maybe is_json = request ? asks_for_json(vm, request, ERROR_TYPE) : MAYBE_EXCEPTION;
    Promise *promise = promise_new(vm);
    if (maybe_failed(is_json)) {
        promise_reject(vm, promise, take_exception(vm));
        return cell_value(promise);
    }
    DynamicImport *import = RECORD_NEW(vm, DynamicImport);
    *import = (DynamicImport){import->cell, promise, function, request, boolean_value(is_json)};
    jobs_enqueue(vm, job_new(vm, continue_import, cell_value(import), VALUE_UNDEFINED));
    return cell_value(promise);
}
