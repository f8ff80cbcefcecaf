<?php

namespace Sluice;

/** The lines that a test run leaves for Sluice. */
final class Notes
{
    private const TREE = '/src/';

    private static string $path = '';
    private static string $vendor = '';

    /** Before any test can change the environment. */
    public static function open(): void
    {
        self::$path = (string) getenv('SLUICE_NOTES');
        self::$vendor = getenv('SLUICE_VENDOR') . '/';
    }

    public static function isOwn(string $file): bool
    {
        return str_starts_with($file, self::TREE) && !str_starts_with($file, self::$vendor);
    }

    /** One line for each of these files that is the project's own. */
    public static function about(string $act, array $files): void
    {
        $line = fn ($file) => "$act " . substr($file, strlen(self::TREE)) . "\n";
        self::add(implode('', array_map($line, array_filter($files, [self::class, 'isOwn']))));
    }

    public static function add(string $lines): void
    {
        if ($lines && self::$path) {
            file_put_contents(self::$path, $lines, FILE_APPEND);
        }
    }
}
