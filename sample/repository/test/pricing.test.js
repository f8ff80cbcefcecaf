import assert from 'node:assert/strict';
import { test } from 'node:test';
import { maskCard } from '../src/payments.js';
import { discountFor, formatPrice, postage, subtotal } from '../src/pricing.js';

test('one copy has no discount', () => assert.equal(discountFor({ price: 899, quantity: 1 }), 0));
test('a book club gets 10%', () => assert.equal(discountFor({ price: 899, quantity: 8 }), 10));
test('a school gets 20%', () => assert.equal(discountFor({ price: 899, quantity: 30 }), 20));
test('a member gets 5% more', () => assert.equal(discountFor({ price: 899, quantity: 8 }, true), 15));
test('used books are never discounted', () => assert.equal(discountFor({ price: 300, quantity: 8, used: true }), 0));

test('a subtotal adds up its lines', () => {
  const lines = [
    { price: 899, quantity: 2 },
    { price: 350, quantity: 1, used: true },
  ];
  assert.equal(subtotal(lines), 2148);
});
test('a discounted line is rounded down', () => assert.equal(subtotal([{ price: 899, quantity: 6 }]), 4854));
test('half a copy is refused', () => assert.throws(() => subtotal([{ price: 899, quantity: 0.5 }]), RangeError));

test('postage grows with the copies', () => assert.equal(postage(1500, 3), 400));
test('a large order is posted free', () => assert.equal(postage(4000, 3), 0));

test('prices have two decimals', () => assert.equal(formatPrice(1205), '£12.05'));
test('a refund has its sign first', () => assert.equal(formatPrice(-99), '-£0.99'));
test('a receipt shows four digits of the card', () => assert.equal(maskCard('0000 1111 2222 3333'), '•••• 3333'));
