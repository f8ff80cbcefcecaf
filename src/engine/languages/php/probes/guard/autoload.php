<?php

// What a project's own PHPUnit would load: Composer's autoloader. A development package that Composer has not installed
// is taken from the system, where Debian and Fedora keep an autoload.php for each on the include path.

(static function (): void {
    $file = getenv('SLUICE_VENDOR') . '/autoload.php';
    $loader = is_file($file) ? require $file : null;
    $own = is_object($loader) ? array_keys($loader->getPrefixesPsr4() + $loader->getPrefixes()) : [];

    spl_autoload_register(static function (string $class) use ($own): void {
        // The system may have a copy of the project itself.
        if (array_filter($own, fn ($prefix) => str_starts_with($class, $prefix))) {
            return;
        }
        for ($parts = explode('\\', $class); $parts; array_pop($parts)) {
            $found = stream_resolve_include_path(implode('/', $parts) . '/autoload.php');
            if ($found && !str_starts_with($found, '/src/')) {
                require_once $found;
                return;
            }
        }
    });
})();
