export function isPostgresUrl(text: string): boolean {
  return /^postgres(ql)?:\/\//i.test(text);
}

/** Uses a pattern and not `URL`, because a URL with an unescaped password does not parse. */
export function withoutPassword(url: string): string {
  return url.replace(/([?&]\w*password=)[^&]*/gi, '$1***').replace(/(:\/\/[^:/]*):.*@/s, '$1:***@');
}

/** Hides passwords in a message, which may quote an argument such as a URL given in place of a run id. */
export function hidePasswords(message: string, argv: string[]): string {
  const urls = argv.flatMap((arg) => /postgres(?:ql)?:\/\/.*/is.exec(arg) ?? []);
  return urls.reduce((text, url) => text.replaceAll(url, () => withoutPassword(url)), message);
}

/** Hides Temporal's API key in a message, which may quote an argument or a server's reply. */
export function hideApiKey(message: string, argv: string[], env = process.env): string {
  const given = argv.map((arg, at) =>
    argv[at - 1] === '--api-key' ? arg : /^--api-key=(.*)/s.exec(arg)?.[1],
  );
  const keys = [...given, env.TEMPORAL_API_KEY].flatMap((key) => key?.trim() || []);
  return keys.reduce((text, key) => text.replaceAll(key, '***'), message);
}
