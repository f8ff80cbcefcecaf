<?php

namespace Sluice;

/** The clock, the random numbers and the output that a case has. Time stands still during a call. */
final class World
{
    private const EARLIEST_MS = 1_609_459_200_000;
    private const SPAN_MS = 4 * 365 * 86_400_000;
    private const MAX_PRINTED = 100_000;

    public static float $milliseconds = self::EARLIEST_MS;

    private static string $printed = '';
    private static ?string $warned = null;
    private static int $buffers = 0;

    public static function open(): void
    {
        date_default_timezone_set(getenv('TZ') ?: 'UTC');
        error_reporting(E_ALL);
        set_error_handler(static function (int $level, string $message): bool {
            if ($level & error_reporting() & (E_USER_ERROR | E_USER_WARNING | E_USER_NOTICE | E_USER_DEPRECATED)) {
                echo "trigger_error: $message\n";
            } elseif ($level & error_reporting()) {
                self::$warned ??= $message;
            }
            return true;
        });
        ob_start(static function (string $text): string {
            self::$printed .= substr($text, 0, max(0, self::MAX_PRINTED - strlen(self::$printed)));
            return '';
        }, 1, 0);
        self::$buffers = ob_get_level();
        self::reset(0);
    }

    public static function reset(int $seed): void
    {
        self::$milliseconds = self::EARLIEST_MS + ($seed * 60_013) % self::SPAN_MS;
        mt_srand($seed);
    }

    /** @return array{printed?: string, warned?: string} */
    public static function takeOutput(): array
    {
        while (ob_get_level() > self::$buffers && ob_end_flush()) {
        }
        $output = array_filter(['printed' => self::$printed, 'warned' => self::$warned ?? ''], 'strlen');
        [self::$printed, self::$warned] = ['', null];
        return $output;
    }

    /** The arguments of a new date, with a text such as `now` or `+1 day` read by this clock. */
    public static function moment(mixed $datetime = 'now', mixed $timezone = null): array
    {
        $parts = is_string($datetime) ? date_parse($datetime ?: 'now') : null;
        $isRelative = $parts && !$parts['error_count'] && !$parts['is_localtime'] && $parts['month'] === false;
        if (!$isRelative || !($timezone === null || $timezone instanceof \DateTimeZone)) {
            return [$datetime, $timezone];
        }
        $now = new \DateTimeImmutable(sprintf('@%.3F', self::$milliseconds / 1000));
        $local = $now->setTimezone($timezone ?? new \DateTimeZone(date_default_timezone_get()));
        return [$local->modify($datetime ?: 'now')->format('Y-m-d H:i:s.u'), $timezone];
    }
}
