// The regular expression engine without a VM: every example runs in the interpreter and as native
// code, on a Latin-1 subject and on a wide one.
#include "tiers/regexp/native.h"

#include <criterion/criterion.h>
#include <stdio.h>

typedef struct Example {
    const char *pattern;
    const char *flags;
    const char *subject;
    const char *groups; // start-end, or ? if unset; empty for no match
} Example;

static const Example examples[] = {
    {"a|ab", "", "abc", "0-1"},
    {"((a)|(ab))((c)|(bc))", "", "abc", "0-3 0-1 0-1 ? 1-3 ? 1-3"},
    {"(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "0-10 0-1 8-10 8-9 ? 9-10"},
    {"(a*)*", "", "b", "0-0 ?"},
    {"(a*)b\\1+", "", "baaaac", "0-1 0-0"},
    {"(?=(a+))a*b\\1", "", "baaabac", "3-6 3-4"},
    {"(.*?)a(?!(a+)b\\2c)\\2(.*)", "", "baaabaac", "0-8 0-2 ? 3-8"},
    {"(?<=(\\d+)(\\d+))$", "", "1053", "4-4 0-1 1-4"},
    {"(?<!\\$)\\b\\d+", "", "$10 20", "4-6"},
    {"(?<=\\1(a))b", "", "aab", "2-3 1-2"},
    {"a[a-z]{2,4}?", "", "abcdefghi", "0-3"},
    {"(?:ab){2,3}c", "", "abababababc", "4-11"},
    {"^b$", "m", "a\nb\nc", "2-3"},
    {"^b$", "", "a\nb\nc", ""},
    {"\\w+@", "", "one two@", "4-8"},
    {"needle", "i", "hay hay hay hay hay hay hay hay NeeDle", "32-38"},
    {"\"[^\"]*\"", "", "x \"a run that is longer than one vector\" y", "2-40"},
    {"b", "y", "ab", ""},
    {"\\d{2}$", "", "12 345", "4-6"},
    {"(?<x>a)|(?<x>b)\\k<x>", "", "bb", "0-2 ? 0-1"},
    {"(?i:a)b", "", "AB Ab", "3-5"},
    {"[\\w--[a-c]]+", "v", "abcdef", "3-6"},
    {"[\\q{ab|abc|}x]y", "v", "abcy", "0-4"},
    {"\\P{Lu}", "iu", "A", "0-1"},
    {"\\P{Lu}", "iv", "A", ""},
    {"\\c1\\8\\101{", "", "\\c18A{", "0-6"},
    {"[\\d-x]+", "", "a1-x", "1-4"},
};

static RegexpResult match(const Example *example, Text subject, bool is_native, char *groups) {
    RegexpFlags flags;
    cr_assert(regexp_parse_flags(text_from_ascii(example->flags), &flags));
    RegexpProgram *program =
        regexp_compile(text_from_ascii(example->pattern), flags, subject.is_wide);
    CodeMemory *memory = code_memory_create(NULL);
    if (is_native)
        program->matcher = (RegexpMatcher *)regexp_native_compile(program, memory).start;
    int32_t registers[64];
    RegexpStack stack = {0};
    regexp_stack_grow(&stack);
    RegexpResult result = program->matcher(program, subject, 0, registers, &stack);
    *groups = '\0';
    for (uint32_t i = 0; result == REGEXP_MATCH && i < 2 * program->group_count; i += 2) {
        if (i > 0)
            *groups++ = ' ';
        groups += registers[i] < 0 ? sprintf(groups, "?")
                                   : sprintf(groups, "%d-%d", registers[i], registers[i + 1]);
    }
    free(stack.base);
    code_memory_destroy(memory);
    regexp_program_free(program);
    return result;
}

Test(regexp, examples_match_in_every_form) {
    for (const Example *example = examples; example < examples + COUNT_OF(examples); example++) {
        Text narrow = text_from_ascii(example->subject);
        uint16_t units[64];
        for (uint32_t i = 0; i < narrow.length; i++)
            units[i] = narrow.latin1[i];
        for (int form = 0; form < 4; form++) {
            char groups[128];
            match(example, form & 1 ? text_from_utf16(units, narrow.length) : narrow, form & 2,
                  groups);
            cr_expect_str_eq(groups, example->groups, "/%s/ in form %d gave %s", example->pattern,
                             form, groups);
        }
    }
}

Test(regexp, backtrack_stack_grows_up_to_a_limit) {
    for (int is_native = 0; is_native < 2; is_native++) {
        char groups[128];
        Example counted = {"(?:a|){100000}", ""};
        cr_expect_eq(match(&counted, text_from_ascii("aa"), is_native, groups), REGEXP_MATCH);
        cr_expect_str_eq(groups, "0-2");
        Example endless = {"(?:a|){1000000000}", ""};
        cr_expect_eq(match(&endless, text_from_ascii("aa"), is_native, groups),
                     REGEXP_STACK_OVERFLOW);
    }
}

Test(regexp, errors_name_their_cause) {
    static const char *const mistakes[][3] = {
        {"a**", "", "Nothing to repeat"},
        {"(a", "", "Unterminated group"},
        {"a)", "", "Unmatched ')'"},
        {"[b-a]", "", "Range out of order in character class"},
        {"a{2,1}", "", "numbers out of order in {} quantifier"},
        {"(?<a>.)(?<a>.)", "", "Duplicate capture group name"},
        {"\\k<b>(?<a>.)", "", "Invalid named capture referenced"},
        {"\\p{lowercase}", "u", "Invalid property name"},
        {"[^\\p{RGI_Emoji}]", "v", "Negated character class may contain strings"},
        {"a", "uv", "Invalid flags"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        cr_expect_str_eq(regexp_validate_literal(text_from_ascii(mistakes[i][0]),
                                                 text_from_ascii(mistakes[i][1])),
                         mistakes[i][2]);
}

Test(regexp, deep_nesting_is_an_error) {
    static char pattern[100000];
    for (const char *opening = "(["; *opening; opening++) {
        memset(pattern, *opening, sizeof pattern - 1);
        cr_expect_str_eq(regexp_validate(text_from_ascii(pattern), REGEXP_UNICODE_SETS),
                         "Regular expression too deeply nested");
    }
}
