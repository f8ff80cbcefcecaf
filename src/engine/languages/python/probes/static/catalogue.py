"""What the names of the standard library, and of a few common packages, can do."""

import re


def names(text):
    return re.compile(f"({'|'.join(text.split())})(\\.|$)")


HARMLESS = names(r"""
    os\.(sep|linesep|pathsep|curdir|pardir|extsep|altsep|devnull|name|PathLike|fspath|fsencode|fsdecode|urandom|error|strerror|[A-Z_]+)
    os\.path\.(join|split\w*|basename|dirname|normpath|normcase|isabs|commonp\w+|sep|relpath|abspath)
    urllib\.(parse|error) http\.(HTTP\w+|cookies) importlib\.(metadata|abc) shutil\.get_terminal_size
""")

# The first that matches counts. Importing a module that is listed whole is already a use of it.
CAPABILITIES = [
    ("code", names(r"""builtins\.(eval|exec|compile|breakpoint) _?pickle cPickle dill cloudpickle marshal shelve _?ctypes cffi code
        codeop runpy pdb bdb timeit c?[pP]rofile types\.(CodeType|FunctionType|LambdaType) yaml\.(unsafe_|full_)?load(_all)?""")),
    ("computed_import", names(r"""builtins\.__import__ importlib\.(__import__|util|machinery|reload) imp zipimport
        pkgutil\.resolve_name pydoc""")),
    ("exit", names(r"sys\.exit builtins\.(exit|quit) os\.(_exit|abort) pytest\.exit")),
    ("process", names(r"""subprocess _posixsubprocess multiprocessing pty signal webbrowser asyncio\.(create_)?subprocess\w*
        os\.(system|popen|exec\w+|spawn\w+|posix_spawnp?|fork\w*|kill\w*|startfile|wait\w*|set\w*id|nice)
        concurrent\.futures\.(ProcessPoolExecutor|process)""")),
    ("network", names(r"""_?socket socketserver ssl urllib\.(request|robotparser) http\.(client|server) ftplib smtplib poplib imaplib
        telnetlib xmlrpc wsgiref\.simple_server asyncio\.(open|start)_\w+ logging\.handlers requests httpx aiohttp urllib3""")),
    ("environment", names(r"os\.(environb?|getenvb?|putenv|unsetenv) os\.path\.expand(vars|user) dotenv")),
    ("file_write", names(r"""shutil tempfile sqlite3 dbm mmap logging\.FileHandler io\.FileIO
        os\.(remove\w*|unlink|rmdir|rename\w*|replace|mk\w+|makedirs|l?ch(mod|own|dir|root)|(sym)?link|f?truncate|utime|open|p?write\w*|dup2?|fdopen)""")),
    ("file_read", names(r"""glob fileinput linecache filecmp importlib\.resources pkgutil\.get_data
        os\.(listdir|scandir|f?walk|[lf]?stat|access|readlink|p?read\w*) os\.path\.(l?exists|is(file|dir|link|mount)|get\w+|realpath|samefile)""")),
    ("host", names(r"""getpass pwd grp resource platform\.(node|uname) uuid\.(getnode|uuid1) sys\.(argv|stdin) builtins\.input
        os\.(getcwdb?|get\w*id|getlogin|uname) pathlib\.Path\.(home|cwd)""")),
    ("global_change", names(r"""sys\.(set\w+|addaudithook|meta_path|path_hooks) sys\.(path|modules)\.(insert|append|extend|pop|remove|update|clear|setdefault)
        atexit threading\.set\w+ locale\.setlocale decimal\.setcontext""")),
    ("test_framework", names(r"_?pytest unittest pluggy mock")),
    ("escape", names(r"""gc builtins\.globals sys\._(getframe|current_frames) inspect\.(currentframe|stack|trace|get(outer|inner)frames)""")),
]  # fmt: skip

OPENERS = names(r"(builtins|io|codecs|gzip|bz2|lzma|tarfile|tokenize)\.open zipfile\.ZipFile")

# A `Path` may come from anywhere, so its methods are known by their names alone.
PATH_METHODS = {
    **dict.fromkeys("read_text read_bytes iterdir rglob".split(), "file_read"),
    **dict.fromkeys("write_text write_bytes unlink rmdir mkdir symlink_to hardlink_to chmod".split(), "file_write"),
}

# These count only in a file that imports `pathlib`, since other objects have them too.
COMMON_PATH_METHODS = {
    **dict.fromkeys("exists is_file is_dir glob stat".split(), "file_read"),
    **dict.fromkeys("touch rename".split(), "file_write"),
}

# Whoever is handed one of these can do all that it can.
POWERFUL = {"os", "sys", "builtins", "importlib", "sys.modules", "io"}

# The steps of a walk from any object to the interpreter's insides.
WALKS = set(
    """__subclasses__ __globals__ __builtins__ __code__ __closure__ __bases__ __base__ __mro__ __loader__ __self__
    f_globals f_builtins f_locals f_back gi_frame cr_frame ag_frame""".split()
)


def capability_of(origin):
    if HARMLESS.match(origin):
        return None
    return next((capability for capability, pattern in CAPABILITIES if pattern.match(origin)), None)
