import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deliveryDay, dispatchDay, isWorkingDay } from '../src/delivery.js';

const mondayMorning = new Date('2024-03-04T09:30:00Z');
const fridayEvening = new Date('2024-03-08T18:00:00Z');

test('Saturday is no working day', () => assert.equal(isWorkingDay(new Date('2024-03-09')), false));
test('Christmas is no working day', () => assert.equal(isWorkingDay(new Date('2024-12-25')), false));
test('a morning order leaves that day', () => assert.equal(dispatchDay(mondayMorning), '2024-03-04'));
test('a late order on Friday leaves on Monday', () => assert.equal(dispatchDay(fridayEvening), '2024-03-11'));
test('first class takes a day', () => assert.equal(deliveryDay(mondayMorning, 'first'), '2024-03-05'));
test('second class takes three', () => assert.equal(deliveryDay(fridayEvening), '2024-03-14'));
