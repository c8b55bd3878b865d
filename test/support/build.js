import { execFileSync } from 'node:child_process';

/** The lab runs the shipped bundles, so they are built before any suite starts. */
export default function build() {
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
}
