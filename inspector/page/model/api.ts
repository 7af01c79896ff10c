/** A reply of the viewer's server that is not a success. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export type Fields = Record<string, string | number | string[]>;

export function addressOf(name: string, fields: Fields = {}): string {
  const query = new URLSearchParams(
    Object.entries(fields).flatMap(([field, values]) =>
      [values].flat().map((value) => [field, String(value)]),
    ),
  );
  query.set('token', new URLSearchParams(location.search).get('token') ?? '');
  return `/api/${name}?${query}`;
}

export const read = <Value>(name: string, fields?: Fields): Promise<Value> => call(addressOf(name, fields));

export const write = <Value>(name: string, body: unknown): Promise<Value> =>
  call(addressOf(name), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify(body),
  });

async function call<Value>(address: string, init?: RequestInit): Promise<Value> {
  const response = await fetch(address, init).catch(() => {
    throw new Error(
      'The viewer has stopped. To go on, run “npx signalbox inspect” and open the address that it prints.',
    );
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}
