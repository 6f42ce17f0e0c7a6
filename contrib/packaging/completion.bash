# shellcheck shell=bash disable=SC2207 # the offers have no spaces
# Completes prun, prun-record and prun-report. Options and values are asked of the program itself.

# The name of the value that option $2 takes in the help text $1, if any.
_prun_value_name() {
    awk -v typed="$2" '{ sub(/^ +/, ""); sub(/  .*/, "") }
        $1 == typed "," { print $3 }
        $1 == typed { print $2 }
        $1 ~ /^-.,$/ && $2 == typed { print $3 }' <<<"$1"
}

# The metrics on stacks of an experiment that the command line names. One rank tells them.
_prun_metrics() {
    local word
    for word in "${COMP_WORDS[@]}"; do
        [[ -f $word/experiment.id ]] || continue
        "$1" --ranks 0 -O metrics --format csv -- "$word" 2>/dev/null |
            sed -En 's/^"([[:alnum:]_:.=-]+)",.*,false,[0-9]+,[0-9]+\r$/\1/p'
    done
}

_prun_complete_value() {
    local program=$1 option=$2 name=$3 typed=$4 words
    case $name in
    DIR) _filedir -d && return ;;
    FILE) _filedir && return ;;
    METRIC | EVENT) words=$(_prun_metrics "$program") ;;
    EVENT*) words=$("$program" --list-events 2>/dev/null | awk '{ print $1 }') ;;
    *\|*) words=${name//|/ } ;;
    # The refusal of a wrong value lists the right ones.
    *) words=$("$program" "$option" '?' 2>&1 |
        sed -En 's/,| and | or / /g; s/.*(choose from:| are|; use) //p') ;;
    esac
    COMPREPLY=($(compgen -P "${typed%"${typed##*,}"}" -W "$words" -- "${typed##*,}"))
}

_prun() {
    local cur prev words cword split help name at
    _init_completion -s -n : || return
    help=$("$1" --help 2>/dev/null)
    # What follows prun's options is another program's command line.
    [[ $1 == *-report ]] || for ((at = 1; at <= cword; at++)); do
        if [[ ${words[at]} != -* || ${words[at - 1]} == -- ]]; then
            # It counts in COMP_WORDS, where = and : are words of their own.
            local offset=1 rest
            rest=$(printf %s "${words[@]:1:at-1}")
            while [[ $rest ]]; do rest=${rest#"${COMP_WORDS[offset++]}"}; done
            _command_offset "$offset"
            return
        fi
        [[ $(_prun_value_name "$help" "${words[at]}") ]] && ((at++))
    done
    [[ $prev == -* ]] && name=$(_prun_value_name "$help" "$prev")
    if [[ $name ]]; then
        _prun_complete_value "$1" "$prev" "$name" "$cur"
    elif [[ $cur == -* && $split != true ]]; then
        COMPREPLY=($(compgen -W "$(sed -En 's/^ +(-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")" -- "$cur"))
    else
        _filedir -d
    fi
}

complete -F _prun prun prun-record prun-report
