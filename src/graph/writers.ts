/** Begins the connection of each command. A server adds a mark of the token, so that no caller can pass for another. */
export const COMMAND = "cli-";

/**
 * Equal for the connections of one writer. That is one connection, except that all commands beside the
 * database are one writer's, and so are all that one token sends.
 */
export const writerKey = (connection: string): string =>
  connection.startsWith(COMMAND) ? connection.slice(0, connection.lastIndexOf("-") + 1) : connection;
