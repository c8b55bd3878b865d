const KEY = 'switchyard-theme';

/** The system's theme holds until the reader picks one. It stays out of links, being personal. */
export function restoreTheme(): void {
  try {
    const theme = localStorage.getItem(KEY);
    if (theme) document.documentElement.dataset.theme = theme;
  } catch {
    // The browser blocks storage.
  }
}

export function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const ofSystem = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  dataset.theme = (dataset.theme ?? ofSystem) === 'dark' ? 'light' : 'dark';
  try {
    localStorage.setItem(KEY, dataset.theme);
  } catch {
    // The choice then lasts until the page is loaded again.
  }
}
