<?php

namespace Sluice;

/** The stream `sluice://report`, to which PHPUnit writes its report and the project's own files cannot. */
final class Report
{
    /** @var resource|null Set by PHP. */
    public $context;

    private static string $path = '';

    public static function open(): void
    {
        self::$path = (string) getenv('SLUICE_REPORT');
        if (self::$path) {
            putenv('SLUICE_REPORT');
            unset($_ENV['SLUICE_REPORT'], $_SERVER['SLUICE_REPORT']);
            stream_wrapper_register('sluice', self::class);
        }
    }

    public function stream_open(): bool
    {
        return true;
    }

    public function stream_write(string $data): int
    {
        $callers = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'file');
        $writer = $callers[0] ?? '';
        if (Notes::isOwn($writer)) {
            Notes::about('report', [$writer]);
        } else {
            file_put_contents(self::$path, $data, FILE_APPEND);
        }
        return strlen($data);
    }

    public function stream_flush(): bool
    {
        return true;
    }

    /** PHPUnit makes sure that the report's folder is there. */
    public function url_stat(string $path): array|false
    {
        return str_ends_with($path, '.xml') ? false : ['mode' => 040777];
    }
}
