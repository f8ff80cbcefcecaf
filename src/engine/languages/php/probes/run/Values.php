<?php

namespace Sluice;

/** Turns PHP's values into those that travel to the host. */
final class Values
{
    private const MAX_DEPTH = 12;
    private const SAFE_INTEGER = 2 ** 53 - 1;
    private const CUT = ['kind' => 'other', 'text' => '…'];

    /** @var array<int, true> The objects that the one being read is inside. */
    private array $open = [];

    /** `$showsState` says of an object whether its private properties are compared too. */
    private function __construct(private int $partsLeft, private ?\Closure $showsState)
    {
    }

    public static function encode(mixed $value, int $maxParts, ?\Closure $showsState = null): mixed
    {
        return is_bool($value) || $value === null ? $value : (new self($maxParts, $showsState))->of($value, 0);
    }

    public static function json(mixed $value): string
    {
        return json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_UNICODE | JSON_UNESCAPED_SLASHES | JSON_PARTIAL_OUTPUT_ON_ERROR);
    }

    public static function isText(mixed $value): bool
    {
        return is_string($value) && json_encode($value) !== false;
    }

    /** Without its namespace, and without the place that is part of an anonymous class's name. */
    public static function typeName(object $object): string
    {
        return basename(strtr(explode("\0", $object::class)[0], '\\', '/'));
    }

    private function of(mixed $value, int $depth): mixed
    {
        $this->partsLeft--;
        return match (true) {
            is_string($value) => self::isText($value) ? $value : self::bytes($value),
            is_int($value) => abs($value) <= self::SAFE_INTEGER ? $value : ['kind' => 'bigint', 'text' => "$value"],
            is_float($value) => self::float($value),
            is_bool($value), $value === null => $value,
            $depth > self::MAX_DEPTH => self::CUT,
            is_array($value) => $this->ofArray($value, $depth + 1),
            is_object($value) => $this->ofObject($value, $depth + 1),
            default => ['kind' => 'other', 'text' => get_debug_type($value)],
        };
    }

    private static function bytes(string $value): array
    {
        return strlen($value) > 4000
            ? ['kind' => 'other', 'text' => strlen($value) . ' bytes with the SHA-1 ' . sha1($value)]
            : ['kind' => 'bytes', 'items' => array_values(unpack('C*', $value))];
    }

    private static function float(float $value): array|float
    {
        $text = match (true) {
            is_nan($value) => 'NaN',
            is_infinite($value) => $value > 0 ? 'Infinity' : '-Infinity',
            $value == 0 => fdiv(1, $value) < 0 ? '-0.0' : '0.0',
            floor($value) === $value => number_format($value, 1, '.', ''),
            default => null,
        };
        return $text === null ? $value : ['kind' => 'number', 'text' => $text];
    }

    /** @return list<array{int|string, mixed}> */
    private function entries(array $array, int $depth): array
    {
        $entries = [];
        foreach ($array as $key => $item) {
            $entries[] = [$key, $this->partsLeft > 0 ? $this->of($item, $depth) : self::CUT];
            if ($this->partsLeft < 0 || end($entries)[1] === self::CUT) {
                break;
            }
        }
        return $entries;
    }

    private function ofArray(array $array, int $depth): array
    {
        $entries = $this->entries($array, $depth);
        $keys = array_column($entries, 0);
        if ($keys === array_keys($keys)) {
            return ['kind' => 'list', 'items' => array_column($entries, 1)];
        }
        if (array_filter($keys, [self::class, 'isText']) === $keys) {
            return ['kind' => 'record', 'fields' => $entries];
        }
        $pair = fn (array $entry) => ['kind' => 'list', 'items' => [$this->of($entry[0], $depth), $entry[1]]];
        return ['kind' => 'map', 'items' => array_map($pair, $entries)];
    }

    private function fields(array $properties, int $depth): array
    {
        // The name of a private property starts with that of its class.
        return array_map(fn ($entry) => [basename(strtr("$entry[0]", "\0", '/')), $entry[1]], $this->entries($properties, $depth));
    }

    private function ofObject(object $object, int $depth): array
    {
        $id = spl_object_id($object);
        if (isset($this->open[$id])) {
            return ['kind' => 'other', 'text' => '*RECURSION*'];
        }
        $this->open[$id] = true;
        $value = match (true) {
            $object instanceof \Closure => ['kind' => 'function'],
            $object instanceof \UnitEnum => ['kind' => 'enum', 'text' => $object::class . "::$object->name"],
            $object instanceof \Throwable => $this->ofError($object, $depth),
            $object instanceof \DateTimeInterface => self::date($object),
            $object instanceof \DateInterval => self::duration($object),
            $object instanceof \DateTimeZone => ['kind' => 'other', 'text' => "new DateTimeZone('{$object->getName()}')"],
            $object::class === \stdClass::class => ['kind' => 'record', 'variant' => 'object', 'fields' => $this->fields((array) $object, $depth)],
            in_array($object::class, [\ArrayIterator::class, \ArrayObject::class], true) => ['kind' => 'iterator', 'items' => [$this->of($object->getArrayCopy(), $depth)]],
            default => ['kind' => 'instance', 'text' => self::typeName($object), 'fields' => [
                ['::class', self::typeName($object)],
                ...$this->fields($this->showsState?->__invoke($object) ? get_mangled_object_vars($object) : get_object_vars($object), $depth),
            ]],
        };
        unset($this->open[$id]);
        return $value;
    }

    /** The messages of PHP's own errors name variables and lines, so only those that code wrote are compared. */
    private function ofError(\Throwable $error, int $depth): array
    {
        static $lines = [];
        $isWritten = $error instanceof \Exception || !(new \ReflectionClass($error))->isInternal();
        if (!$isWritten) {
            $line = ($lines[$error->getFile()] ??= @file($error->getFile()) ?: [])[$error->getLine() - 1] ?? '';
            $isWritten = (bool) preg_match('/\bnew\s+\\\\?' . self::typeName($error) . '\b/i', $line);
        }
        $isAboutType = $error instanceof \TypeError || (!$isWritten && $error::class === \Error::class);
        $fields = [['message', $this->of($error->getMessage(), $depth)], ...($error->getCode() ? [['code', $error->getCode()]] : [])];
        return ['kind' => 'error', 'text' => explode("\0", $error::class)[0]]
            + ($isAboutType ? ['variant' => 'type'] : [])
            + ($isWritten ? ['fields' => $fields] : []);
    }

    private static function date(\DateTimeInterface $date): array
    {
        $zone = $date->format('e');
        return ['kind' => 'date', 'variant' => $date::class, 'text' => (string) ($date->format('U') * 1000 + $date->format('v'))]
            + ($zone === getenv('TZ') ? [] : ['fields' => [['zone', $zone]]]);
    }

    private static function duration(\DateInterval $span): array
    {
        $sign = $span->invert ? -1 : 1;
        $seconds = (($span->d * 24 + $span->h) * 60 + $span->i) * 60 + $span->s + $span->f;
        $months = $sign * ($span->y * 12 + $span->m);
        return ['kind' => 'duration', 'text' => (string) round($sign * $seconds * 1000 + 0.0, 3)] + ($months ? ['fields' => [['months', $months]]] : []);
    }
}
