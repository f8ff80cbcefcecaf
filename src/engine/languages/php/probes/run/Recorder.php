<?php

namespace Sluice;

require_once __DIR__ . '/Values.php';

/** Called by a file that was rewritten for a test run. Notes the branches that run and the arguments of calls. */
final class Recorder
{
    private const CALLS_PER_FUNCTION = 300;
    private const LOOKS_PER_FUNCTION = 5000;
    private const CALL_BYTES = 4000;
    private const ALL_BYTES = 4_000_000;

    private static array $looks = [];
    private static array $calls = [];
    private static int $written = 0;

    public static function note(int $id, ?array $args = null)
    {
        self::$looks[$id] = (self::$looks[$id] ?? 0) + 1;
        if (self::$looks[$id] === 1) {
            Notes::add("hit $id\n");
        }
        $isFull = count(self::$calls[$id] ?? []) >= self::CALLS_PER_FUNCTION || self::$written > self::ALL_BYTES;
        if ($args === null || $isFull || self::$looks[$id] > self::LOOKS_PER_FUNCTION) {
            return;
        }
        $call = Values::json(array_map(fn ($arg) => Values::encode($arg, 400), $args));
        if (strlen($call) <= self::CALL_BYTES && !isset(self::$calls[$id][$call])) {
            self::$calls[$id][$call] = true;
            self::$written += strlen($call);
            Notes::add("call $id $call\n");
        }
    }
}
