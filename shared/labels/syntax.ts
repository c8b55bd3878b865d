const DNS_PART = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = `${DNS_PART}(\\.${DNS_PART})*`;
const NAME = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';

export const DNS_LABEL = new RegExp(`^${DNS_PART}$`);
export const DNS_SUBDOMAIN = new RegExp(`^${SUBDOMAIN}$`);
export const LABEL_KEY = new RegExp(`^(${SUBDOMAIN}/)?${NAME}$`);
export const LABEL_VALUE = new RegExp(`^(${NAME})?$`);

export function isLabel(key: string, value: string): boolean {
  return LABEL_KEY.test(key) && key.indexOf('/') <= 253 && LABEL_VALUE.test(value);
}
