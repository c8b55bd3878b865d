import type { Command } from 'commander';

const WITH_VALUE = ['-n', '--namespace', '--context', '--kubeconfig'];
const LEADING = /^(-A|--all-namespaces|-n.+|--(namespace|context|kubeconfig)=.*)$/;

/** kubectl takes these flags before its command too, and aliases put them there. */
export function withFlagsAfterCommand(program: Command, words: readonly string[]): string[] {
  const rest = [...words];
  const [names, flags]: [string[], string[]] = [[], []];
  for (let command = program; command.commands.length > 0;) {
    const [word = ''] = rest;
    const next = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
    if (next) names.push(...rest.splice(0, 1));
    else if (WITH_VALUE.includes(word)) flags.push(...rest.splice(0, 2));
    else if (LEADING.test(word)) flags.push(...rest.splice(0, 1));
    else return [...names, ...rest, ...flags];
    command = next ?? command;
  }
  return [...names, ...flags, ...rest];
}
