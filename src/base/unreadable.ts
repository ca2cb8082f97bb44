/** Why a file is left out. The message follows the file's name: "it is empty". */
export class Unreadable extends Error {
  readonly line: number | undefined;

  constructor(reason: string, line?: number) {
    super(reason);
    this.line = line;
  }
}
