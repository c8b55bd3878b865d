import { rewritePaths } from './paths.ts';

const mounts = { '/app': '/src/', '/app/cache': '/pod/cache', '/src': '/never', '/a.b': '/dot' };

test.each([
  ['/app', '/src'],
  ['/app/build/main.js', '/src/build/main.js'],
  ['/app/cache/v8', '/pod/cache/v8'],
  ['--config=/app/c.yaml', '--config=/src/c.yaml'],
  ['/app/a:/app/b', '/src/a:/src/b'],
  ['/a.b/c', '/dot/c'],
])('%s becomes %s', (text, expected) => {
  expect(rewritePaths(text, mounts)).toBe(expected);
});

test.each(['/apple', '/var/app', 'http://app/x', 'http://host/app', '/axb', ''])(
  '"%s" is under no mount, and stays',
  (text) => {
    expect(rewritePaths(text, mounts)).toBe(text);
  },
);
