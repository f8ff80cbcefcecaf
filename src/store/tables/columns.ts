import type { ColumnDefinitionBuilder } from 'kysely';

export const primaryKey = (column: ColumnDefinitionBuilder) => column.primaryKey();

export const required = (column: ColumnDefinitionBuilder) => column.notNull();

/** `target` is `table.column`. */
export const belongsTo = (target: string) => (column: ColumnDefinitionBuilder) => column.notNull().references(target);
