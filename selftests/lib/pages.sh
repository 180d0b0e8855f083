# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the tests that run what the documentation says.

# Prints the README's commands, one a line, whether they are indented or fenced.
readme_commands() {
	awk '/^```/ { fenced = !fenced; next } sub(/^(    |\t)/, "") || fenced' README.md | grep .
}
