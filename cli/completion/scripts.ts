/** The scripts call it with the words so far, the last being the one under the cursor. */
export const COMPLETE = '__complete';

/** Each falls back on file names when there is no candidate. */
export const SCRIPTS = {
  bash: `_switchyard() {
  local line=\${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  # bash replaces only what follows the last = or : of a word.
  local word=\${words[\${#words[@]} - 1]} candidate
  local kept=\${word%"\${word##*[=:]}"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("\${candidate#"$kept"}")
  done < <(switchyard ${COMPLETE} "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _switchyard switchyard`,

  zsh: `#compdef switchyard
_switchyard() {
  local -a candidates
  candidates=(\${(f)"$(switchyard ${COMPLETE} "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _switchyard ]]; then _switchyard; else compdef _switchyard switchyard; fi`,

  fish: `function __switchyard_complete
  set -l word (commandline -ct)
  set -l candidates (switchyard ${COMPLETE} (commandline -opc)[2..] "$word" 2>/dev/null)
  if set -q candidates[1]; printf '%s\\n' $candidates; else; __fish_complete_path "$word"; end
end
complete -c switchyard -f -a '(__switchyard_complete)'`,
} as const;

export type Shell = keyof typeof SCRIPTS;
