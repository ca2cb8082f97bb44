// How a setting is spelled as a flag and as a variable.
export const kebab = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const variableOf = (key: string): string => `CAIRN_${kebab(key).replaceAll("-", "_").toUpperCase()}`;
