<?php

namespace Sluice;

/** Watches a case run, through the calls that are put in the file, and says whether it did anything new. */
final class Monitor
{
    private const MAX_OPERANDS = 60;
    private const MAX_FEATURES = 20_000;
    private const MAX_PATTERNS = 150;

    /** The code may catch what ends a case, so this stays set and every further step throws again. */
    public static bool $hasHung = false;
    public static int $stepsLeft = PHP_INT_MAX;

    private static int $key = 0;
    private static array $watched = [];
    private static array $counts = [];
    private static mixed $left = null;
    private static ?array $operands = null;
    private static bool $ordersNaN = false;

    /** For each feature, the least distance at which it was seen: by any case, and newly by this one. */
    private static array $seen = [];
    private static array $news = [];
    private static int $patterns = 0;
    private static array $reached = [0];

    public static function open(int $key, array $watched): void
    {
        [self::$key, self::$watched] = [$key, $watched];
    }

    public static function branch(int $keyed)
    {
        self::$counts[$keyed] = (self::$counts[$keyed] ?? 0) + 1;
        if (--self::$stepsLeft < 0) {
            self::$hasHung = true;
            throw new \Error('Out of steps');
        }
    }

    public static function left(mixed $value): mixed
    {
        // Holding an object would put off its destructor.
        self::$left = is_object($value) ? null : $value;
        return $value;
    }

    /** Each side of a boundary, the boundary itself, and every step closer to it are news. */
    public static function equal(int $site, mixed $right): mixed
    {
        $left = self::$left;
        if ((is_int($left) || is_float($left)) && (is_int($right) || is_float($right))) {
            $gap = abs($left - $right);
            self::feature($site * 4 + 1 + ($left <=> $right), $gap < 1e18 ? (int) ceil(log(1 + $gap, 4)) : 30);
        } else {
            self::feature($site * 4 + (is_scalar($left) && $left === $right ? 1 : 3));
        }
        if (self::$operands !== null) {
            self::trace($left, $right);
        }
        return $right;
    }

    public static function order(int $site, mixed $right): mixed
    {
        if ((is_float($right) && is_nan($right)) || (is_float(self::$left) && is_nan(self::$left))) {
            self::$ordersNaN = true;
        }
        return self::equal($site, $right);
    }

    public static function search(int $site, mixed $among): mixed
    {
        if (self::$operands !== null) {
            $some = is_array($among) ? array_slice($among, 0, 6, true) + array_slice($among, -6, 6, true) : [$among];
            foreach ([...array_values($some), ...array_filter(array_keys($some), 'is_string')] as $member) {
                self::trace(self::$left, $member);
            }
        }
        return $among;
    }

    /** Which patterns match, and through which groups, is coverage that no branch shows. */
    public static function matched(int $site, mixed $text): mixed
    {
        $pattern = self::$left;
        if (is_string($pattern) && is_string($text) && strlen($text) < 500 && strlen($pattern) < 5000) {
            if (self::$patterns < self::MAX_PATTERNS && Values::isText($pattern)) {
                self::feature("pattern $pattern");
            }
            @preg_match($pattern, $text, $groups);
            $filled = array_keys(array_filter(array_slice($groups ?? [], 0, 9), 'strlen'));
            self::feature("match $site " . min(strlen($groups[0] ?? ''), 3) . ' ' . implode(',', $filled));
        }
        return $text;
    }

    private static function trace(mixed $a, mixed $b): void
    {
        $isText = fn ($value) => is_string($value) && strlen($value) < 200 && Values::isText($value);
        $isNumber = fn ($value) => is_int($value) || (is_float($value) && is_finite($value));
        $areAlike = ($isText($a) && $isText($b)) || ($isNumber($a) && $isNumber($b));
        if ($areAlike && $a !== $b && count(self::$operands) < self::MAX_OPERANDS) {
            self::$operands[serialize([$a, $b])] = [$a, $b];
        }
    }

    public static function feature(int|string $key, int $distance = 0): bool
    {
        $isNew = $distance < (self::$seen[$key] ?? PHP_INT_MAX) && count(self::$seen) < self::MAX_FEATURES;
        if ($isNew) {
            self::$seen[$key] = self::$news[$key] = $distance;
        }
        return $isNew;
    }

    public static function begin(int $steps, bool $isTraced): void
    {
        [self::$stepsLeft, self::$hasHung, self::$ordersNaN] = [$steps, false, false];
        [self::$counts, self::$news, self::$operands] = [[], [], $isTraced ? [] : null];
    }

    /** @return array{found: array, news: array, trail: int[]} */
    public static function end(): array
    {
        $ran = [];
        foreach (self::$counts as $keyed => $count) {
            $ran[] = $id = $keyed - self::$key;
            // Running a loop a different number of times is also news.
            self::feature("branch $id " . ($count < 4 ? $count : min(2 + (int) log($count, 2), 7)));
            if (self::feature("branch $id")) {
                self::$reached[] = $id;
            }
        }
        $isFresh = self::$news && !self::$hasHung;
        $found = ['isFresh' => $isFresh]
            + (self::$operands === null ? [] : ['operands' => array_values(self::$operands)])
            + (self::$ordersNaN ? ['ordersNaN' => true] : []);
        self::$stepsLeft = PHP_INT_MAX;
        return ['found' => $found, 'news' => self::$news, 'trail' => array_values(array_intersect($ran, self::$watched))];
    }

    public static function takeReached(): array
    {
        return array_splice(self::$reached, 0);
    }

    /** Takes over what a forked process has seen, and gives the patterns among that. */
    public static function learn(array $news): array
    {
        $patterns = [];
        foreach ($news as $key => $distance) {
            self::$seen[$key] = $distance;
            if (str_starts_with("$key", 'pattern ')) {
                $patterns[] = substr($key, strlen('pattern '));
            }
        }
        self::$patterns += count($patterns);
        return $patterns;
    }
}
