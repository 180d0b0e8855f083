# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Sourced by the tests that run what the documentation says, or follow its links.

# Prints the README's commands, one a line, whether they are indented or fenced.
readme_commands() {
	awk '/^```/ { fenced = !fenced; next } sub(/^(    |\t)/, "") || fenced' README.md | grep .
}

anchors() {
	sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

# Prints the dead links of the README and docs/ in the current directory.
dead_links() {
	local page link file

	for page in README.md docs/*.md; do
		while read -r link; do
			file=$(dirname "$page")/${link%%#*}
			[[ $link != '#'* ]] || file=$page
			if [[ ! -e $file ]]; then
				echo "$page: no such file: $link"
			elif [[ $link == *'#'* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); then
				echo "$page: no such heading: $link"
			fi
		done < <(grep -oP '\]\(\K(?!\w+:)[^) ]+' "$page")
	done
}
