# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#
# Bash completion for lwscale. Commands, options and names come from the tool itself.

# Prints the first column of the table in `lwscale list` that has this heading.
_lwscale_listed() {
	"$tool" list 2>/dev/null | awk -v heading="$1" '
		heading == "SCENARIO" && $1 == "Scenario" { sub(/:/, "", $2); print $2 }
		!NF { inside = 0 }
		inside && /^[^ ]/ { print $1 }
		$1 == heading { inside = 1 }'
}

# Prints each option of the command in hand, and then what its value looks like, if it has one.
_lwscale_options() {
	local scenario=${COMP_WORDS[2]}

	[[ $command == run && $scenario == [a-z]* ]] || scenario=
	"$tool" "$command" ${scenario:+"$scenario"} --help 2>/dev/null |
		sed -nE 's/^  (-[a-z], )?(--[a-z-]+)( [^ ]+)?.*/\2\3/p'
}

# Prints the words that can be the value of this option. Fails if it takes no value.
_lwscale_values() {
	local value

	value=$(_lwscale_options | awk -v option="$1" '$1 == option { print $2 }')
	case $1:$value in
	*:) return 1 ;;
	--backend:*) _lwscale_listed BACKEND ;;
	--machine:*) _lwscale_listed MACHINE ;;
	--trace:*) _lwscale_listed TRACE ;;
	--script:*) echo select-only tpcb ;;
	--scenario:*) _lwscale_listed SCENARIO ;;
	--isolation:*) echo none cooperative preempt irq ;;
	--placement:*) echo cores compact spread ;;
	--format:*) if [[ $command == @(list|doctor) ]]; then echo table json; else echo table json csv; fi ;;
	*:LOCK*) _lwscale_listed LOCK ;;
	*:*\|*) echo "${value//|/ }" ;;
	esac
}

_lwscale() {
	local tool=${1/#\~/$HOME} word=$2 option=$3 command=${COMP_WORDS[1]} words chosen

	# Bash breaks --option=value into three words.
	[[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $option == -o ]] && option=--output
	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		words="$("$tool" help | sed -nE 's/^  ([a-z][a-z-]*) .*/\1/p' | grep -vx lwscale) --version"
	elif [[ $option == --* ]] && words=$(_lwscale_values "$option"); then
		:
	elif [[ $word == -* ]]; then
		words=$(_lwscale_options | cut -d ' ' -f 1)
	elif [[ $command == run ]]; then
		words=$(_lwscale_listed SCENARIO)
	elif [[ $command == study ]]; then
		words=$(_lwscale_listed STUDY)
	fi
	# In a comma list, the last item. Where nothing matches, Bash offers files.
	chosen=${word%"${word##*,}"}
	mapfile -t COMPREPLY < <(compgen -P "$chosen" -W "${words:-}" -- "${word##*,}")
}

complete -o default -F _lwscale lwscale
