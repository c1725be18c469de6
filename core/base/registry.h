// The plug-ins that this process has loaded, and the user's choice among them. The registry is the
// one piece of state that VMs share: only loading an object file changes it.
#pragma once

#include "core/base/options.h"
#include "core/base/vector.h"

#include <stdio.h>

// The plug-in of a kind that follows `previous` in order of name: the first after NULL, and NULL
// after the last.
const Plugin *plugin_next(PluginKind kind, const Plugin *previous);

#define FOR_EACH_PLUGIN(plugin, kind) \
    for (const Plugin *plugin = plugin_next(kind, NULL); plugin; plugin = plugin_next(kind, plugin))

// NULL if there is no such plug-in.
const Plugin *plugin_find(PluginKind kind, const char *name);

// Parses NAME[,key=value...] into `choice`, with defaults for the options left out. NULL text
// chooses the default plug-in of the kind. Free the choice with plugin_choice_free.
bool plugin_choose(PluginKind kind, const char *text, PluginChoice *choice, Complaint *complaint);
void plugin_choice_free(PluginChoice *choice);

// Loads a shared object, whose plug-ins register themselves. No other thread may be using the
// registry.
bool plugin_load(const char *path, Complaint *complaint);

typedef struct PluginObject {
    void *handle; // From dlopen.
    const char *path;
} PluginObject;
typedef VECTOR(PluginObject) PluginObjects;

// The shared objects that have been loaded.
const PluginObjects *plugin_objects(void);

typedef struct PluginOrigin {
    const char *source_file;
    void *handle; // Of its shared object. NULL for a built-in.
} PluginOrigin;

PluginOrigin plugin_origin(const Plugin *plugin);

// The text of --list.
void plugin_print_all(FILE *stream);
