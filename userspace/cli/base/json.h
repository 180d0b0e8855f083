/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Shorthand for Jansson. */
#ifndef LWSCALE_CLI_BASE_JSON_H
#define LWSCALE_CLI_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "userspace/cli/base/names.h"

/* These take over @value. */
void put(json_t *object, const char *key, json_t *value);
void append(json_t *array, json_t *value);

/* The value at a @path like "ops_per_sec.median"; NULL if absent or null. */
json_t *lookup(const json_t *object, const char *path);

/* The same, with 0 and "unknown" for what is missing or of another type. */
double number_at(const json_t *object, const char *path);
const char *string_at(const json_t *object, const char *path);

/* New references, which are to JSON's null if there is no value. */
json_t *or_null(json_t *value);
json_t *copy_at(const json_t *object, const char *path);

json_t *json_count(uint64_t value);

/* Null unless @value is finite. */
json_t *json_measure(double value);

/* One string of all the @words, or null if there are none. Frees @words. */
json_t *json_joined(struct names *words, const char *separator);

/* Only such text can be a JSON string. */
bool is_utf8(const char *text, size_t length);

/* @indent is 0 for a single line. */
void json_print(FILE *file, const json_t *json, unsigned int indent);

#endif
