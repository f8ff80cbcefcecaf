import type { Capability } from '../../../analysis.ts';

type Table = Partial<Record<Capability, string>>;

const FUNCTIONS: Table = {
  code: 'eval create_function unserialize igbinary_unserialize yaml_parse\\w* dl opcache_compile_file runkit\\w+ uopz_\\w+ mb_eregi?_replace',
  process:
    'exec system passthru shell_exec popen proc_\\w+ pcntl_\\w+ posix_(kill|set\\w+|mk\\w+) shm\\w+ msg_\\w+ sem_\\w+',
  network: `p?fsockopen curl_\\w+ socket_\\w+ stream_socket_\\w+ ftp_\\w+ ssh2_\\w+ ldap_\\w+ imap_\\w+ snmp\\w+ mail mb_send_mail
    dns_\\w+ checkdnsrr getmxrr gethostby\\w+ get_headers get_meta_tags mysqli_\\w+ pg_\\w+ odbc_\\w+ syslog
    header header_remove setcookie setrawcookie`,
  file_read: `file file_get_contents readfile readgzfile gzfile scandir glob opendir dir parse_ini_file highlight_file
    show_source php_strip_whitespace (md5|sha1|hash|hash_hmac)_file simplexml_load_file readlink realpath l?stat
    file_exists is_(file|dir|link|readable|writable|writeable|executable) file(size|[acm]time|perms|owner|group|type)
    getimagesize mime_content_type finfo_file exif_read_data imagecreatefrom(?!string)\\w+`,
  file_write: `file_put_contents fopen gzopen bzopen unlink rename copy mkdir rmdir touch l?ch(mod|own|grp) link symlink
    tempnam tmpfile move_uploaded_file error_log dba_p?open`,
  environment: 'getenv apache_getenv getallheaders filter_input(_array)? getopt',
  host: `php_uname phpinfo gethostname get_current_user getmy\\w+ posix_\\w+ getcwd sys_getloadavg net_get_interfaces
    get_(included|required)_files debug_(print_)?backtrace get_cfg_var ini_get_all`,
  exit: 'exit die',
  global_change: `ini_(set|alter|restore) putenv set_(error|exception)_handler restore_exception_handler error_reporting
    register_(shutdown|tick)_function spl_autoload(_\\w+)? class_alias define assert_options setlocale
    date_default_timezone_set set_include_path set_time_limit stream_(wrapper_\\w+|register_wrapper|filter_register)
    chdir chroot umask session_\\w+ mt_srand srand libxml_set_external_entity_loader`,
};

const CLASSES: Table = {
  code: 'FFI(\\\\.+)?',
  process: 'Symfony\\\\Component\\\\Process\\\\.+',
  network: `PDO mysqli SoapClient Redis\\w* Memcached? SNMP GuzzleHttp\\\\Client Symfony\\\\Component\\\\HttpClient\\\\.+
    Illuminate\\\\Support\\\\Facades\\\\Http`,
  file_read:
    'SplFileInfo (Recursive)?DirectoryIterator FilesystemIterator GlobIterator Symfony\\\\Component\\\\Finder\\\\Finder',
  file_write: 'SplFileObject ZipArchive Phar(Data)? SQLite3 Symfony\\\\Component\\\\Filesystem\\\\Filesystem',
  escape: 'Reflection(Function|Method|Property)',
  test_framework: '(PHPUnit|SebastianBergmann|Mockery|Pest)([\\\\_].+)?',
};

function lookUpIn(table: Table): (name: string) => Capability | undefined {
  const patterns = Object.entries(table).map(
    ([capability, names]) =>
      [capability as Capability, new RegExp(`^(${names.split(/\s+/).join('|')})$`, 'i')] as const,
  );
  return (name) => patterns.find(([, pattern]) => pattern.test(name))?.[0];
}

export const capabilityOfFunction = lookUpIn(FUNCTIONS);
export const capabilityOfClass = lookUpIn(CLASSES);

/** Having one function of these says nothing about another. */
export const TOLD_APART: Capability[] = ['code', 'global_change', 'host', 'escape'];

const CALLBACK_PLACES: [functions: RegExp, place: number][] = [
  [/^(array_map|call_user_func(_array)?|forward_static_call(_array)?|ob_start|header_register_callback)$/, 0],
  [/^(set_(error|exception)_handler|register_(shutdown|tick)_function|spl_autoload_register)$/, 0],
  [/^(array_(filter|reduce|walk|walk_recursive|find|find_key|any|all)|u[ak]?sort|iterator_apply)$/, 1],
  [/^(preg|mb_ereg)_replace_callback$/, 1],
  [/^array_(u(diff|intersect)\w*|(diff|intersect)_u\w+)$/, -1],
];

/** Which argument one of PHP's functions calls; -1 for the last. */
export const callbackPlaceOf = (name: string): number | undefined =>
  CALLBACK_PLACES.find(([functions]) => functions.test(name))?.[1];
