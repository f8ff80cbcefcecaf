<?php

// Loaded first in every PHP process of a test run. It notes which of the project's files were loaded, and which of them
// disarm assertions. It shares that process with the code, so it stops the careless, not the determined.

namespace Sluice;

require __DIR__ . '/Notes.php';
require __DIR__ . '/../../phpunit/Report.php';

Notes::open();
Report::open();

if (getenv('SLUICE_AUTOLOAD')) {
    require __DIR__ . '/autoload.php';
}

/** The files that have a hand in how assertions are made. */
function disarmingFiles(array $loaded, array $settingsAtStart): array
{
    $files = [];
    if (assertionSettings() !== $settingsAtStart) {
        $setsThem = fn ($file) => preg_match('/zend\.assertions|assert_options|[\'"]assert\./i', (string) @file_get_contents($file));
        $files = array_filter($loaded, $setsThem);
    }
    foreach (get_declared_classes() as $class) {
        if (str_starts_with($class, 'PHPUnit\\') || is_subclass_of($class, 'SebastianBergmann\Comparator\Comparator')) {
            $files[] = (string) (new \ReflectionClass($class))->getFileName();
        }
    }
    return $files;
}

function assertionSettings(): array
{
    return array_map('ini_get', ['zend.assertions', 'assert.active', 'assert.exception']);
}

register_shutdown_function(static function (array $settingsAtStart): void {
    $loaded = array_filter(get_included_files(), [Notes::class, 'isOwn']);
    Notes::about('loaded', $loaded);
    Notes::about('assertion', disarmingFiles($loaded, $settingsAtStart));
}, assertionSettings());
