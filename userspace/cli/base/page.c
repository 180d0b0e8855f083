// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "userspace/cli/base/base.h"

unsigned int page_width(int fd)
{
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size) || !size.ws_col)
		return PAGE_PIPE_WIDTH;
	return size.ws_col < PAGE_MIN_WIDTH ? PAGE_MIN_WIDTH : size.ws_col;
}

void page_open(struct page *page, FILE *file, unsigned int width)
{
	*page = (struct page){ .file = file,
			       .width = width,
			       .table_width = width };
	page->text = must(open_memstream(&page->buffer, &page->size));
}

static void print_line(const struct page *page, const char *line)
{
	size_t indent = strspn(line, " ");
	const char *words = line + indent;
	struct names lines;

	if (indent > page->width / 2)
		indent = page->width / 2;
	lines = clean_lines(words, page->width - indent);
	for (size_t i = 0; i < lines.count; i++)
		fprintf(page->file, "%*s%s\n", (int)indent, "", lines.words[i]);
	names_free(&lines);
}

static void drain(struct page *page)
{
	char *rest, *line;

	fclose(page->text);
	rest = must(page->buffer);
	while ((line = strsep(&rest, "\n")) && (rest || *line))
		print_line(page, line);
	free(page->buffer);
}

void page_flush(struct page *page)
{
	drain(page);
	page->text = must(open_memstream(&page->buffer, &page->size));
}

void page_close(struct page *page)
{
	drain(page);
	names_free(&page->columns);
	names_free(&page->shown);
}
