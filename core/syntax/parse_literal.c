// Literals: numbers, strings, regular expressions, templates, arrays and objects.
#include "core/regexp/regexp.h"
#include "core/syntax/parser_internal.h"

Node *parse_simple_literal(Parser *parser) {
    const Token *token = &parser->scanner.token;
    Node *node = parser_node(parser, NODE_NUMBER, token->start);
    if (token->kind == TOKEN_NUMBER) {
        node->number = token->number;
    } else if (token->kind == TOKEN_STRING) {
        node->kind = NODE_STRING;
        node->text = parser->drops_tree ? NULL : scanner_string_value(&parser->scanner);
    } else if (token->kind == TOKEN_BIGINT) {
        node->kind = NODE_BIGINT;
        node->text = token->name;
    } else {
        parser_fail_unexpected(parser);
    }
    if (UNLIKELY(token->is_legacy_octal))
        parser_forbid_in_strict(parser, token->start,
                                token->kind == TOKEN_STRING
                                    ? "Octal escape sequences are not allowed in strict mode."
                                    : "Octal literals are not allowed in strict mode.");
    parser_advance(parser);
    return node;
}

Node *parse_regexp(Parser *parser) {
    NameTable *names = &parser->scanner.names;
    Text pattern, flags;
    scanner_rescan_regexp(&parser->scanner, &pattern, &flags);
    if (parser->options.goal != GOAL_LAZY_FUNCTION) {
        RegexpFlags parsed_flags;
        if (!regexp_parse_flags(flags, &parsed_flags))
            parser_fail(parser, parser_position(parser), "Invalid regular expression flags");
        const char *complaint = regexp_validate(pattern, parsed_flags);
        if (complaint)
            parser_fail(parser, parser_position(parser), "Invalid regular expression: /%s/%s: %s",
                        name_table_utf8(names, pattern), name_table_utf8(names, flags), complaint);
    }
    Node *node = parser_take(parser, NODE_REGEXP);
    if (!parser->drops_tree) {
        node->regexp.pattern = name_intern(names, pattern);
        node->regexp.flags = name_intern(names, flags);
    }
    return node;
}

Node *parse_template(Parser *parser, NodeList *tag_arguments) {
    Scanner *scanner = &parser->scanner;
    parser->has_tagged_template |= tag_arguments != NULL;
    Node *node = parser_node(parser, tag_arguments ? NODE_TEMPLATE_OBJECT : NODE_TEMPLATE,
                             parser_position(parser));
    NodeList parts = {0};
    if (tag_arguments)
        node_list_append(tag_arguments, node);
    for (;;) {
        scanner_rescan_template(scanner);
        uint32_t position = parser_position(parser);
        SourceName *cooked = scanner_template_cooked(scanner, tag_arguments != NULL);
        node_list_append(&parts, cooked ? parser_string(parser, cooked, position)
                                        : parser_node(parser, NODE_UNDEFINED, position));
        if (tag_arguments)
            node_list_append(&parts,
                             parser_string(parser, scanner_template_raw(scanner), position));
        bool has_substitution = scanner->token.has_substitution;
        parser_advance(parser);
        if (!has_substitution)
            return node_set_list(node, &parts);
        node_list_append(tag_arguments ? tag_arguments : &parts,
                         parse_expression(parser, EXPRESSION_PLAIN));
        if (!parser_at(parser, TOKEN_RIGHT_BRACE))
            parser_fail(parser, parser_position(parser), "Missing } in template expression");
    }
}

Node *parse_spread_or_element(Parser *parser, ExpressionFlag flags) {
    if (!parser_at(parser, TOKEN_ELLIPSIS))
        return parse_assignment(parser, flags);
    Node *spread = parser_take(parser, NODE_SPREAD);
    spread->operand = node_adopt(spread, parse_assignment(parser, flags));
    return spread;
}

static void append_item(Parser *parser, Node *literal, NodeList *items, Node *item,
                        TokenKind closer) {
    node_list_append(items, item);
    if (item->kind == NODE_SPREAD)
        literal->flags |= NODE_HAS_SPREAD;
    if (parser_at(parser, closer))
        return;
    parser_expect(parser, TOKEN_COMMA);
    if (parser_at(parser, closer))
        literal->flags |= NODE_HAS_LAST_COMMA;
}

Node *parse_array_literal(Parser *parser) {
    Node *array = parser_take(parser, NODE_ARRAY);
    NodeList items = {0};
    while (!parser_accept(parser, TOKEN_RIGHT_BRACKET)) {
        Node *item = parser_at(parser, TOKEN_COMMA)
                         ? parser_node(parser, NODE_ELISION, parser_position(parser))
                         : parse_spread_or_element(parser, EXPRESSION_MAY_BE_PATTERN);
        append_item(parser, array, &items, item, TOKEN_RIGHT_BRACKET);
    }
    return node_set_list(array, &items);
}

Node *parse_property_key(Parser *parser, Node *property) {
    const Token *token = &parser->scanner.token;
    Node *key;
    if (token_is_identifier_name(token->kind)) {
        key = parser_string(parser, token->name, token->start);
        parser_advance(parser);
    } else if (parser_accept(parser, TOKEN_LEFT_BRACKET)) {
        property->flags |= NODE_IS_COMPUTED;
        key = parse_assignment(parser, EXPRESSION_PLAIN);
        parser_expect(parser, TOKEN_RIGHT_BRACKET);
    } else {
        SourceName *text =
            token->kind == TOKEN_STRING ? scanner_string_value(&parser->scanner) : NULL;
        key = parse_simple_literal(parser);
        if (text)
            key->text = text;
    }
    return property->property.key = node_adopt(property, key);
}

bool parser_accept_modifier(Parser *parser, Word word) {
    if (!parser_at_word(parser, word))
        return false;
    Token next = parser_peek(parser);
    bool starts_member = token_is_identifier_name(next.kind) || next.kind == TOKEN_LEFT_BRACKET ||
                         (next.kind >= TOKEN_PRIVATE_NAME && next.kind <= TOKEN_STRING) ||
                         (next.kind == TOKEN_MUL && word != WORD_GET && word != WORD_SET) ||
                         (next.kind == TOKEN_LEFT_BRACE && word == WORD_STATIC);
    if (!starts_member || (word == WORD_ASYNC && next.follows_newline))
        return false;
    parser_advance(parser);
    return true;
}

Node *parse_member_head(Parser *parser, FunctionHead *head, bool allows_private) {
    *head = (FunctionHead){.syntax = SYNTAX_METHOD, .start = parser_position(parser)};
    Node *property = parser_node(parser, NODE_PROPERTY, head->start);
    head->is_async = parser_accept_modifier(parser, WORD_ASYNC);
    head->is_generator = parser_accept(parser, TOKEN_MUL);
    if (head->is_async || head->is_generator) {
        property->property_kind = PROPERTY_METHOD;
    } else if (parser_accept_modifier(parser, WORD_GET)) {
        property->property_kind = PROPERTY_GETTER;
        head->syntax = SYNTAX_GETTER;
    } else if (parser_accept_modifier(parser, WORD_SET)) {
        property->property_kind = PROPERTY_SETTER;
        head->syntax = SYNTAX_SETTER;
    }
    if (allows_private && parser_at(parser, TOKEN_PRIVATE_NAME)) {
        SourceName *name = parser->scanner.token.name;
        property->property.key = parser_take(parser, NODE_PRIVATE_NAME);
        property->property.key->reference.name = name;
    } else {
        parse_property_key(parser, property);
    }
    if (property->property_kind == PROPERTY_VALUE && parser_at(parser, TOKEN_LEFT_PAREN))
        property->property_kind = PROPERTY_METHOD;
    return property;
}

void parser_name_property_value(Parser *parser, Node *property) {
    Node *key = property->property.key, *value = property->property.value;
    SourceName *name =
        key->kind == NODE_PRIVATE_NAME ? key->reference.name : node_static_key(property);
    PropertyKind kind = property->property_kind;
    if (name && (kind == PROPERTY_GETTER || kind == PROPERTY_SETTER) && !parser->drops_tree)
        name = name_with_prefix(&parser->scanner.names, kind == PROPERTY_GETTER ? "get " : "set ",
                                name);
    if (parser_name_anonymous(value, name) && !name)
        property->flags |= NODE_IS_NAMED_BY_KEY;
}

void parse_method(Parser *parser, Node *property, FunctionHead *head) {
    property->property.value =
        parser_function_node(parser, parse_function_after_head(parser, head));
    parser_name_property_value(parser, property);
}

static void defer_cover_error(Parser *parser, uint32_t position, const char *message) {
    if (!parser->cover_error.message)
        parser->cover_error = (DeferredError){message, position};
}

static Node *parse_shorthand_value(Parser *parser, const Node *key) {
    Node *value = parser_identifier_reference(parser, key->text, key->position);
    uint32_t position = parser_position(parser);
    if (!parser_accept(parser, TOKEN_ASSIGN))
        return value;
    Node *fallback = parse_assignment(parser, EXPRESSION_PLAIN);
    parser_make_simple_target(parser, value, false, NULL);
    parser_name_after_target(value, fallback);
    defer_cover_error(parser, position, "Invalid shorthand property initializer");
    return parser_assignment(parser, value, fallback, position);
}

static Node *parse_property(Parser *parser) {
    bool may_be_shorthand = parser_at(parser, TOKEN_IDENTIFIER);
    FunctionHead head;
    Node *property = parse_member_head(parser, &head, false);
    if (property->property_kind != PROPERTY_VALUE) {
        parse_method(parser, property, &head);
    } else if (parser_accept(parser, TOKEN_COLON)) {
        property->property.value = parse_assignment(parser, EXPRESSION_MAY_BE_PATTERN);
        if (node_has_key(property, WORD_PROTO))
            property->property_kind = PROPERTY_PROTOTYPE;
        else
            parser_name_property_value(parser, property);
    } else if (may_be_shorthand) {
        property->property.value = parse_shorthand_value(parser, property->property.key);
    } else {
        parser_fail_unexpected(parser);
    }
    node_adopt(property, property->property.value);
    return property;
}

Node *parse_object_literal(Parser *parser) {
    Node *object = parser_take(parser, NODE_OBJECT);
    NodeList items = {0};
    bool has_prototype = false;
    while (!parser_accept(parser, TOKEN_RIGHT_BRACE)) {
        Node *item = parser_at(parser, TOKEN_ELLIPSIS)
                         ? parse_spread_or_element(parser, EXPRESSION_PLAIN)
                         : parse_property(parser);
        if (item->kind == NODE_PROPERTY && item->property_kind == PROPERTY_PROTOTYPE) {
            if (has_prototype)
                defer_cover_error(parser, item->position,
                                  "Duplicate __proto__ fields are not allowed in object literals");
            has_prototype = true;
        }
        append_item(parser, object, &items, item, TOKEN_RIGHT_BRACE);
    }
    return node_set_list(object, &items);
}
