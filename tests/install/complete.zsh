# complete.zsh LINE: types LINE and a tab into an interactive zsh, and prints the completed line.
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'autoload compinit; compinit -u -D; echo READY$?'
zpty -r shell screen '*READY0*'
zpty -w shell "$1"$'\t\C-aecho BE\'\'GIN \C-e EN\'\'D'
zpty -r shell screen '*BEGIN*END*'
print -r -- ${screen##*BEGIN}
