echo_port: {description: Where it listens. 0 is no service., type: integer, default: 0}
echo_word: {description: What it answers., type: string, default: hello}
echo_key: {description: What it asks for., type: string, default: open-sesame}
echo_keeps_port: {description: Whether its port is kept while it is stopped., type: boolean, default: false}
