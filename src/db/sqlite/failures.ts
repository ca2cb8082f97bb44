import { CairnError, messageOf } from "../../base/errors.ts";

const CODES = { perm: 3, busy: 5, readOnly: 8, io: 10, corrupt: 11, full: 13, cantOpen: 14, protocol: 15, notDb: 26 };

/** The driver's `all()` leaves the code off its errors, so there SQLite's fixed wording has to stand for it. */
const CODE_BY_MESSAGE = new Map([
  ["access permission denied", CODES.perm],
  ["database is locked", CODES.busy],
  ["attempt to write a readonly database", CODES.readOnly],
  ["disk I/O error", CODES.io],
  ["database disk image is malformed", CODES.corrupt],
  ["database or disk is full", CODES.full],
  ["unable to open database file", CODES.cantOpen],
  ["locking protocol", CODES.protocol],
  ["file is not a database", CODES.notDb],
]);

function primaryCode(error: Error): number | undefined {
  if ("errcode" in error && typeof error.errcode === "number") return error.errcode & 0xff;
  return CODE_BY_MESSAGE.get(error.message);
}

export function isBusy(error: unknown): boolean {
  return error instanceof CairnError && error.code === "database_busy";
}

export function unwritable(path: string, cause: unknown): CairnError {
  return new CairnError("database_unwritable", {
    kind: "storage",
    message: `Cannot write to the database ${path}: it or its folder is read-only or unusable (${messageOf(cause)}).`,
    fix: "Give this user permission to write there, or choose another file with --db or CAIRN_DB.",
    cause,
  });
}

/** Turns a failure of the machine or the file into an error that says what to do. Others pass through. */
export function explainFailure(cause: unknown, path: string): unknown {
  if (!(cause instanceof Error)) return cause;
  switch (primaryCode(cause)) {
    case CODES.busy:
    case CODES.protocol:
      return new CairnError("database_busy", {
        kind: "unavailable",
        message: `Another process has kept ${path} locked for too long with no sign of work. Nothing was written.`,
        fix: "Try again, or stop the other program that has the file open.",
      });
    case CODES.full:
    case CODES.io:
      return new CairnError("disk_failure", {
        kind: "storage",
        message: `The disk that holds ${path} is full or failing (${cause.message}). Nothing was written by this call.`,
        fix: "Free some space, then try again. What was stored before is intact.",
        cause,
      });
    case CODES.corrupt:
    case CODES.notDb:
      return new CairnError("database_damaged", {
        kind: "storage",
        message: `${path} is damaged, or is not a database (${cause.message}).`,
        fix: "Move it aside and run `cairn restore BACKUP`, or try `.recover` in the sqlite3 shell on a copy. For a JSONL file, use `cairn import`.",
        cause,
      });
    case CODES.perm:
    case CODES.readOnly:
    case CODES.cantOpen:
      return unwritable(path, cause);
    default:
      return cause;
  }
}
