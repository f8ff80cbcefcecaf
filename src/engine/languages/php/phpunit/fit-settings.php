<?php

// Before a run with the system's PHPUnit. It would not start for want of a listener or an extension of a development
// package that is not installed, so those are taken out of the run's own copy of the settings.

$autoloader = getenv('SLUICE_VENDOR') . '/autoload.php';
$loader = is_file($autoloader) ? require $autoloader : null;

foreach (glob('phpunit*.xml{,.dist}', GLOB_BRACE) as $file) {
    $settings = new DOMDocument();
    $plugIns = @$settings->load($file) ? (new DOMXPath($settings))->query('//listeners/*[not(@file)] | //extensions/*[not(@file)]') : [];
    foreach ($plugIns as $plugIn) {
        if (is_object($loader) && !$loader->findFile(ltrim($plugIn->getAttribute('class'), '\\'))) {
            $plugIn->parentNode->removeChild($plugIn);
            $settings->save($file);
        }
    }
}
