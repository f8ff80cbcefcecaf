<?php

// Runs after `prepare`, so that what Composer has installed leads to the files of each change and not to the base's.

$composer = getenv('SLUICE_VENDOR') . '/composer';

// An authoritative or cached class map would hide a new class.
$loader = "$composer/autoload_real.php";
if (is_file($loader)) {
    file_put_contents($loader, preg_replace('/^.*->set(ClassMapAuthoritative|ApcuPrefix)\(.*$/m', '', file_get_contents($loader)));
}

// A package of the repository itself may have been copied, where a link is needed.
$installed = is_file("$composer/installed.json") ? json_decode(file_get_contents("$composer/installed.json"), true) : [];
foreach ($installed['packages'] ?? [] as $package) {
    $source = ($package['dist']['type'] ?? '') === 'path' ? realpath($package['dist']['url']) : false;
    $copy = "$composer/" . ($package['install-path'] ?? '');
    if ($source && isset($package['install-path']) && is_dir($copy) && realpath($copy) !== $source) {
        $copy = realpath($copy);
        exec('rm -rf ' . escapeshellarg($copy));
        symlink($source, $copy);
    }
}
