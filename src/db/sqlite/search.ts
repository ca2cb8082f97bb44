import { closeSync, existsSync, fstatSync, openSync, read, statSync } from "node:fs";
import { promisify } from "node:util";
import { targetOf } from "../../base/links.ts";

const CHUNK = 2 ** 20;
const readAt = promisify(read);

/** By device and inode. Closing any descriptor of a file drops all of SQLite's locks on it, so these stay open. */
const descriptors = new Map<string, number>();

function descriptorOf(path: string): number {
  for (const [file, descriptor] of descriptors) {
    if (fstatSync(descriptor).nlink > 0) continue;
    closeSync(descriptor);
    descriptors.delete(file);
  }
  const { dev, ino } = statSync(path, { bigint: true });
  const descriptor = descriptors.get(`${dev} ${ino}`) ?? openSync(path, "r");
  descriptors.set(`${dev} ${ino}`, descriptor);
  return descriptor;
}

/** Whether `finds` accepts any stretch of a database's file or its log. No run of up to `reach` bytes is split. */
export async function searchFiles(path: string, finds: (text: string) => boolean, reach: number): Promise<boolean> {
  const buffer = Buffer.alloc(CHUNK + reach);
  for (const file of [path, `${targetOf(path)}-wal`].filter((name) => existsSync(name))) {
    for (let at = 0, more = true; more; at += CHUNK) {
      const { bytesRead } = await readAt(descriptorOf(file), buffer, 0, buffer.length, at);
      if (finds(buffer.toString("utf8", 0, bytesRead))) return true;
      more = bytesRead === buffer.length;
    }
  }
  return false;
}
