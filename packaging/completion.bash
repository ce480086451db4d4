# shellcheck shell=bash disable=SC2034,SC2154 # the table comes first, and bash-completion sets the rest

_loopscope_complete_word() {
    local key
    for key in "${!_loopscope_words[@]}"; do
        [[ $key == "$1 $cur"* ]] && COMPREPLY+=("${key#* }")
    done
}

_loopscope_complete_operand() {
    if [[ $cur == -* ]]; then
        _loopscope_complete_word "${words[1]}"
    else
        _filedir
    fi
}

_loopscope() {
    local cur prev words cword split i
    _init_completion -s || return
    if ((cword == 1)); then
        _loopscope_complete_word ""
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            [[ ${_loopscope_words[" ${words[1]}"]-} == command ]] && _command_offset $((i + 1))
            return
        fi
    done
    case ${_loopscope_words["${words[1]} $prev"]-flag} in
    flag) _loopscope_complete_operand ;;
    file) _filedir ;;
    directory) _filedir -d ;;
    pid) _pids ;;
    esac
}

complete -F _loopscope loopscope
