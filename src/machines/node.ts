/** Where a machine stands in its run's tree. A nested coordinator shares the key and path of its delegation. */
export interface RunNode {
  /** An empty object that all machines of one run share, so that their notices can be told from another run's. */
  run: object;
  /** Made of positions, so a replay arrives at the same keys: `''` for the root, `/0/2` for a nested delegation. */
  key: string;
  /** Delegation ids from the root team down. */
  path: string[];
  /** Specialists' names from the root team down to this machine's own team. */
  lineage: string[];
}

export const isRoot = ({ key }: RunNode): boolean => key === '';

export const childKey = (key: string, index: number): string => `${key}/${index}`;

export const parentKey = (key: string): string => key.slice(0, key.lastIndexOf('/'));
