<?php

// PHP is started with each of these disabled, so that both versions of a file see the same time and the same chance.

use Sluice\World;

function time(): int
{
    return (int) (World::$milliseconds / 1000);
}

function microtime(bool $as_float = false): string|float
{
    return $as_float ? World::$milliseconds / 1000 : sprintf('%.8F %d', fmod(World::$milliseconds, 1000) / 1000, time());
}

function hrtime(bool $as_number = false): array|int
{
    $nanoseconds = (int) (World::$milliseconds * 1000) * 1000;
    return $as_number ? $nanoseconds : [time(), $nanoseconds % 1_000_000_000];
}

function sleep(int $seconds): int
{
    World::$milliseconds += $seconds * 1000;
    return 0;
}

function usleep(int $microseconds): void
{
    World::$milliseconds += $microseconds / 1000;
}

function random_int(int $min, int $max): int
{
    return mt_rand($min, $max);
}

function random_bytes(int $length): string
{
    $bytes = $length > 0 ? '' : throw new ValueError('random_bytes(): Argument #1 ($length) must be greater than 0');
    while (strlen($bytes) < $length) {
        $bytes .= chr(mt_rand(0, 255));
    }
    return $bytes;
}

function openssl_random_pseudo_bytes(int $length, &$strong_result = null): string
{
    $strong_result = true;
    return random_bytes($length);
}

function lcg_value(): float
{
    return mt_rand() / (mt_getrandmax() + 1);
}

function uniqid(string $prefix = '', bool $more_entropy = false): string
{
    return sprintf('%s%08x%05x', $prefix, time(), mt_rand(0, 999_999)) . ($more_entropy ? sprintf('%.8F', lcg_value() * 10) : '');
}
