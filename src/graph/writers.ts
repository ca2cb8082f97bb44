/** Begins the connection of each command. No client can choose its connection's name, so none can pass for one. */
export const COMMAND = "cli-";

/** Equal for the connections of one writer. That is one connection, except that all commands are one writer's. */
export const writerKey = (connection: string): string => (connection.startsWith(COMMAND) ? COMMAND : connection);
