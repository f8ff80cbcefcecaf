import type { Generated, Kysely } from 'kysely';
import type { ColumnTypes } from '../dialect.ts';
import type { Database } from '../schema.ts';
import { primaryKey, required } from './columns.ts';

export interface OperationTables {
  migrations: { version: number };
  /** `data` is JSON. */
  events: { id: Generated<number>; name: string; data: string; at: string; logged_at: string | null };
  /** `details` is JSON. */
  audit_log: { id: Generated<number>; actor: string; action: string; subject: string; details: string; at: string };
  /** A job is free from `due_at` on: taking it moves that to the end of the lease. */
  jobs: { id: string; queue: string; subject: string; tries: number; lease: string | null; due_at: string };
  switches: { name: string; position: 'on' | 'off' };
  /** Random keys that all processes share. */
  keys: { name: string; value: string };
}

export async function createOperationTables({ schema }: Kysely<Database>, types: ColumnTypes): Promise<void> {
  await schema
    .createTable('events')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('name', 'text', required)
    .addColumn('data', 'text', required)
    .addColumn('at', 'text', required)
    .addColumn('logged_at', 'text')
    .execute();
  await schema.createIndex('events_by_logged_at').on('events').column('logged_at').execute();
  await schema
    .createTable('audit_log')
    .addColumn('id', types.serial, primaryKey)
    .addColumn('actor', 'text', required)
    .addColumn('action', 'text', required)
    .addColumn('subject', 'text', required)
    .addColumn('details', 'text', required)
    .addColumn('at', 'text', required)
    .execute();
  await schema
    .createTable('jobs')
    .addColumn('id', 'text', primaryKey)
    .addColumn('queue', 'text', required)
    .addColumn('subject', 'text', required)
    .addColumn('tries', 'integer', required)
    .addColumn('lease', 'text')
    .addColumn('due_at', 'text', required)
    .execute();
  await schema.createIndex('jobs_by_due_at').on('jobs').columns(['queue', 'due_at']).execute();
  await schema
    .createTable('switches')
    .addColumn('name', 'text', primaryKey)
    .addColumn('position', 'text', required)
    .execute();
  await schema.createTable('keys').addColumn('name', 'text', primaryKey).addColumn('value', 'text', required).execute();
  await schema.createTable('locks').addColumn('name', 'text', primaryKey).execute();
}

/** It never held data: writers take turns without it. */
export const dropLocks = ({ schema }: Kysely<Database>): Promise<void> => schema.dropTable('locks').execute();
