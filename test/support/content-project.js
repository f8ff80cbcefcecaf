/** One file for each task type of content, each with one thing to mend. */
export const CONTENT = {
  'docs/guide.md':
    '# Guide\n\nThis page tells a new user how to start. See [set-up](#setup).\n\n## Set-up\n\nRun it.\n',
  'locales/en.json':
    '{ "hello": "Hello, {name}", "bye": "Goodbye for now", "title": "Account and notification settings" }\n',
  'locales/ru.json': '{ "hello": "Привет, {name}", "title": "Настройки учётной записи и уведомлений" }\n',
  'index.html': `<!DOCTYPE html>
<html lang="en">
<head><title>Shop</title></head>
<body><main><h1>Shop</h1>
<img src="cat.png">
</main></body>
</html>
`,
  'openapi.yaml': `openapi: 3.1.0
info: { title: Shop, version: '1' }
paths:
  /cats:
    get:
      operationId: listCats
      responses:
        '200': { description: The cats }
`,
};

const mended = (path, from, to) => [path, CONTENT[path].replace(from, to)];

export const IMPROVED = Object.fromEntries([
  mended('docs/guide.md', '#setup', '#set-up'),
  mended('locales/ru.json', '"title"', '"bye": "До свидания", "title"'),
  mended('index.html', '.png"', '.png" alt="A sleeping cat"'),
  mended('openapi.yaml', '      responses', '      summary: Lists the cats for sale\n      responses'),
]);
