// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* lwscale list: all that the back ends offer. */
#include <stdlib.h>
#include <string.h>

#include "userspace/cli/postgres/postgres.h"
#include "userspace/cli/study/study.h"

static const struct option_spec specs[] = { { "format", "NAME",
					      "table (default) or json", 0 },
					    { "help", NULL, "show this", 'h' },
					    {} };

static const struct {
	uint32_t flag;
	const char *name;
} lock_flags[] = {
	{ LWSCALE_LOCK_EXCLUDES, "excludes" },
	{ LWSCALE_LOCK_SHARED, "shared" },
	{ LWSCALE_LOCK_RIVAL, "rival" },
	{ LWSCALE_LOCK_MUST_SLEEP, "must-sleep" },
	{ LWSCALE_LOCK_NEVER_SLEEPS, "never-sleeps" },
	{ LWSCALE_LOCK_ATOMIC, "atomic" },
};

static const char *const counter_types[] = {
	[LWSCALE_COUNTER_SUM] = "sum",
	[LWSCALE_COUNTER_MAX] = "max",
	[LWSCALE_COUNTER_HISTOGRAM] = "histogram",
};

static json_t *find_named(const json_t *array, const char *name)
{
	json_t *item;
	size_t i;

	json_array_foreach(array, i, item)
		if (!strcmp(text_at(item, "name"), name))
			return item;
	return NULL;
}

static json_t *add_entry(json_t *array, const struct lwscale_describe *entry)
{
	json_t *json = json_object();

	put(json, "name", json_string(entry->name));
	put(json, "help", json_string(entry->help));
	append(array, json);
	return json;
}

static void add_param(json_t *params, const struct lwscale *lws,
		      const struct lwscale_describe *param)
{
	json_t *json = add_entry(params, param);
	bool is_choice = param->type == LWSCALE_PARAM_CHOICE ||
			 param->type == LWSCALE_PARAM_DATA;
	struct text min = param_format(lws, param, param->min);
	struct text max = param_format(lws, param, param->max);

	if (param->type == LWSCALE_PARAM_STALL)
		max = text_printf("1:%s",
				  quantity_format(QUANTITY_TIME,
						  LWSCALE_STALL_NS(param->max))
					  .s);
	put(json, "key", json_string(param_key(param).s));
	put(json, "type", json_string(param_type_name(param)));
	put(json, "syntax", json_string(param_placeholder(param)));
	put(json, "default",
	    json_string(param_format(lws, param, param->initial).s));
	put(json, "min", is_choice ? json_null() : json_string(min.s));
	put(json, "max", is_choice ? json_null() : json_string(max.s));
}

static json_t *add_lock(json_t *locks, const struct lwscale *lws,
			const struct lwscale_describe *lock)
{
	json_t *json = add_entry(locks, lock), *flags = json_array();
	json_t *tunables = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(lock_flags); i++)
		if (lock->flags & lock_flags[i].flag)
			append(flags, json_string(lock_flags[i].name));
	for_each_entry(tunable, lws, LWSCALE_TABLE_TUNABLES, lock->index)
		add_param(tunables, lws, tunable);
	put(json, "backends", json_array());
	put(json, "bytes", json_count(lock->size));
	put(json, "flags", flags);
	put(json, "tunables", tunables);
	return json;
}

static void add_scenario(json_t *scenarios, const struct lwscale *lws,
			 const struct lwscale_describe *scenario)
{
	json_t *params = json_array(), *classes = json_array();
	json_t *json = add_entry(scenarios, scenario);

	for_each_entry(entry, lws, LWSCALE_TABLE_PARAMS, scenario->index)
		add_param(params, lws, entry);
	for_each_entry(entry, lws, LWSCALE_TABLE_CLASSES, scenario->index)
		add_entry(classes, entry);
	put(json, "params", params);
	put(json, "classes", classes);
}

static void add_counter(json_t *counters,
			const struct lwscale_describe *counter)
{
	bool known = counter->type < ARRAY_SIZE(counter_types);

	put(add_entry(counters, counter), "type",
	    known ? json_string(counter_types[counter->type]) : json_null());
}

static void add_tables(json_t *list, const struct lwscale *lws,
		       const char *backend)
{
	json_t *scenarios = lookup(list, "scenarios");
	json_t *counters = lookup(list, "counters");
	json_t *locks = lookup(list, "locks");

	for_each_entry(entry, lws, LWSCALE_TABLE_LOCKS, 0) {
		char *refusal = strcmp(backend, POSTGRES_BACKEND) ?
					NULL :
					postgres_refusal(entry);
		json_t *lock = find_named(locks, entry->name);

		if (!lock)
			lock = add_lock(locks, lws, entry);
		if (!refusal)
			append(lookup(lock, "backends"), json_string(backend));
		free(refusal);
	}
	for_each_entry(entry, lws, LWSCALE_TABLE_SCENARIOS, 0)
		if (!find_named(scenarios, entry->name))
			add_scenario(scenarios, lws, entry);
	for_each_entry(entry, lws, LWSCALE_TABLE_COUNTERS, 0)
		if (!find_named(counters, entry->name))
			add_counter(counters, entry);
}

static json_t *isolations_json(const struct lwscale_info *info)
{
	json_t *isolations = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(isolation_names); i++)
		if (info->isolations & 1U << i)
			append(isolations, json_string(isolation_names[i]));
	return isolations;
}

static bool has_server(void)
{
	struct server server = {};
	char *error = server_find(&server, NULL);
	bool found = !error;

	server_free(&server);
	free(error);
	return found;
}

static void add_backend(json_t *list, const char *name)
{
	const struct lwscale_info *info = NULL;
	json_t *json = json_object();
	struct lwscale *lws;

	if (catalog_try_open(name, &lws)) {
		notice("the locks that only the %s back end has are not listed, since %s",
		       name, lwscale_error());
	} else {
		info = lwscale_get_info(lws);
		add_tables(list, lws, name);
	}
	put(json, "name", json_string(name));
	put(json, "available",
	    json_boolean(info && (strcmp(name, POSTGRES_BACKEND) != 0 ||
				  has_server())));
	put(json, "version", info ? json_string(info->version) : json_null());
	put(json, "isolations", info ? isolations_json(info) : json_null());
	append(lookup(list, "backends"), json);
	lwscale_close(lws);
}

static bool is_rival(const json_t *lock)
{
	json_t *flags = lookup(lock, "flags"), *flag;
	size_t i;

	json_array_foreach(flags, i, flag)
		if (!strcmp(json_string_value(flag), "rival"))
			return true;
	return false;
}

/* Our own locks are built into every back end, even one that cannot be asked. */
static void assume_portable_locks(json_t *list)
{
	json_t *backends = lookup(list, "backends"), *backend;
	json_t *locks = lookup(list, "locks"), *lock;
	size_t i, j;

	json_array_foreach(backends, i, backend) {
		if (lookup(backend, "isolations"))
			continue;
		json_array_foreach(locks, j, lock)
			if (!is_rival(lock))
				json_array_insert(lookup(lock, "backends"), i,
						  lookup(backend, "name"));
	}
}

static json_t *cell(json_t *value)
{
	struct names words = {};
	json_t *word;
	size_t i;

	if (!json_is_array(value))
		return json_incref(value);
	json_array_foreach(value, i, word)
		names_add(&words, json_string_value(word));
	return json_joined(&words, ",");
}

/* @columns is "HEADING=key" for each column, with spaces between. */
static void print_section(struct page *page, const json_t *items,
			  const char *columns)
{
	struct names pairs = names_split(columns, ' ');
	json_t *rows = json_array(), *item;
	size_t i;

	json_array_foreach(items, i, item) {
		json_t *row = json_object();

		for (size_t j = 0; j < pairs.count; j++) {
			struct names pair = names_split(pairs.words[j], '=');

			put(row, pair.words[0],
			    cell(json_object_get(item, pair.words[1])));
			names_free(&pair);
		}
		append(rows, row);
	}
	page_table(page, "", rows,
		   &(struct table_layout){ .wrapped = "DESCRIPTION" });
	names_free(&pairs);
}

static void print_list(struct page *page, const json_t *list)
{
	json_t *scenarios = lookup(list, "scenarios"), *scenario, *lock;
	size_t i;

	print_section(page, lookup(list, "backends"),
		      "BACKEND=name AVAILABLE=available ISOLATIONS=isolations");
	fputc('\n', page->text);
	print_section(
		page, lookup(list, "locks"),
		"LOCK=name BACKENDS=backends BYTES=bytes DESCRIPTION=help");
	json_array_foreach(lookup(list, "locks"), i, lock) {
		if (!json_array_size(lookup(lock, "tunables")))
			continue;
		fprintf(page->text, "\nTunables of %s\n",
			text_at(lock, "name"));
		print_section(
			page, lookup(lock, "tunables"),
			"TUNABLE=name VALUE=syntax DEFAULT=default MIN=min MAX=max DESCRIPTION=help");
	}
	json_array_foreach(scenarios, i, scenario) {
		fprintf(page->text, "\nScenario %s: %s\n",
			text_at(scenario, "name"), text_at(scenario, "help"));
		print_section(
			page, lookup(scenario, "params"),
			"PARAMETER=name VALUE=syntax DEFAULT=default MAX=max DESCRIPTION=help");
	}
	fputc('\n', page->text);
	print_section(page, lookup(list, "counters"),
		      "COUNTER=name TYPE=type DESCRIPTION=help");
	fputc('\n', page->text);
	print_section(page, lookup(list, "studies"),
		      "STUDY=name DESCRIPTION=help");
	fputc('\n', page->text);
	print_section(
		page, lookup(list, "machines"),
		"MACHINE=name SOCKETS=sockets CORES=cores CPUS=cpus DESCRIPTION=help");
	fputc('\n', page->text);
	print_section(page, lookup(list, "traces"),
		      "TRACE=name DESCRIPTION=help");
}

static void list_all(enum format format)
{
	json_t *list = json_pack("{si s[] s[] s[] s[]}", "format", 1,
				 "backends", "locks", "scenarios", "counters");

	for (unsigned int i = 0; catalog_backend_name(i); i++)
		add_backend(list, catalog_backend_name(i));
	assume_portable_locks(list);
	put(list, "studies", shipped_studies_json());
	put(list, "machines", simulation_machines_json());
	put(list, "traces", shipped_traces_json());
	if (format == FORMAT_JSON) {
		json_print(stdout, list, 1);
	} else {
		struct page page;

		page_open(&page, stdout, page_width(fileno(stdout)));
		print_list(&page, list);
		page_close(&page);
	}
	json_decref(list);
}

static void print_help(const struct options *options)
{
	puts("Usage: lwscale list [OPTION]...\n\n"
	     "Shows the back ends, locks, scenarios, parameters, counters, studies, machines and traces.\n");
	options_print_help(specs);
}

static enum status run(const struct options *options, char **argv)
{
	list_all(options_choice(options, "format", "table|json"));
	return STATUS_DONE;
}

const struct subcommand list_subcommand = {
	.specs = specs,
	.check_first = true,
	.print_help = print_help,
	.run = run,
};
