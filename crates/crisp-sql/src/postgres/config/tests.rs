use super::*;

fn parse_in(dsn: &str, env: &[(&str, &str)]) -> Result<Config, DsnError> {
    let env = |name: &str| env.iter().find(|(key, _)| *key == name).map(|(_, v)| (*v).to_owned());
    Config::parse(&Dsn::new(dsn), env)
}

fn parse(dsn: &str) -> Config {
    parse_in(dsn, &[("USER", "me")]).unwrap()
}

fn addresses(config: &Config) -> Vec<String> {
    config.hosts.iter().map(|host| format!("{} {}", host.name, host.port)).collect()
}

#[test]
fn a_url_and_keywords_say_the_same() {
    for dsn in [
        "postgres://a%20b:p%40ss'%2F+@db:6432/shop?sslmode=require&search_path=x,y\n",
        "POSTGRESQL://a%20b:p@ss'%2F+@db:6432/other?dbname=shop&sslmode=require&search_path=x%2Cy",
        "postgres://a%20b:p%40ss'%2F+@db:6432/shop?ssl=true&search_path=x,y",
        r"host=db port = 6432 user='a b' password='p@ss\'/+' dbname=shop sslmode=require search_path=x,y",
        "host=db\nport=6432\tuser=a\\ b password=p@ss'/+ dbname=shop sslmode=require search_path=x,y\r\n",
    ] {
        let config = parse(dsn);
        assert_eq!(addresses(&config), ["db 6432"]);
        assert_eq!((&*config.user, &*config.database), ("a b", "shop"));
        assert_eq!(config.password.as_deref(), Some("p@ss'/+"));
        assert_eq!(config.ssl_mode, SslMode::Require);
        assert_eq!(config.settings["search_path"], "x,y");
    }
}

#[test]
fn hosts_come_in_lists_and_as_folders() {
    for (dsn, expected) in [
        ("postgres://a:1,[::1],[::2]:3/d", &["a 1", "::1 5432", "::2 3"][..]),
        ("host=a,b port=7", &["a 7", "b 7"]),
        ("host=a,b port=,8", &["a 5432", "b 8"]),
        ("postgres://%2Frun%2Fpg/d", &["/run/pg 5432"]),
        ("postgres:///d?host=/run/pg&port=9", &["/run/pg 9"]),
        ("hostaddr=127.0.0.2", &["127.0.0.2 5432"]),
    ] {
        assert_eq!(addresses(&parse(dsn)), expected);
    }
}

#[test]
fn the_environment_fills_only_what_the_dsn_leaves_out() {
    let env = [("PGHOST", "h"), ("PGPORT", "7"), ("PGUSER", "u"), ("PGSSLMODE", "disable")];
    let config = parse_in("postgres://given/?sslmode=allow", &env).unwrap();
    assert_eq!(addresses(&config), ["given 7"]);
    assert_eq!((&*config.user, &*config.database, config.ssl_mode), ("u", "u", SslMode::Allow));
}

#[test]
fn other_clients_options_are_not_sent() {
    let config = parse(
        "host=h default_query_exec_mode=exec statement_cache_capacity=9 \
         description_cache_capacity=0 pool_max_conns=3 gssencmode=disable options='-c a=b'",
    );
    let sent: Vec<_> = config.settings.keys().collect();
    assert_eq!(sent, ["application_name", "client_encoding", "options"]);
    assert_eq!(config.statement_cache_capacity, 0);
}

#[test]
fn the_transport_is_the_least_that_is_accepted() {
    for (dsn, transport) in [
        ("host=h", Transport::Plain),
        ("host=/run,h", Transport::Plain),
        ("host=/run", Transport::Local),
        ("host=h sslmode=verify-ca", Transport::Encrypted),
        ("host=h sslrootcert=system", Transport::Verified),
    ] {
        assert_eq!(parse(dsn).transport(), transport, "{dsn}");
    }
}

#[test]
fn a_refusal_names_the_part() {
    for (dsn, expected) in [
        ("", "form"),
        ("mysql://u:secret@h/d", "scheme"),
        ("u:secret@tcp(h)/d?parseTime=true", "list of keys"),
        ("postgres://u:se/cret@h/d", "password or database"),
        ("postgres://u:se?cret=@h/d", "port"),
        ("postgres://u:secret%@h/d", "password"),
        ("postgres://u:secret%00@h/d", "password"),
        ("postgres://[::1/d", "host"),
        ("postgres://h:65536/d", "port"),
        ("host=a,b,c port=1,2", "port"),
        ("host=h password=se cret", "list of keys"),
        ("host=h password='secret", "quoting"),
        ("host=h sslmode=secret", "sslmode"),
        ("host=h sslcert=c", "sslcert or sslkey"),
        ("host=h sslcrl=c", "sslcrl"),
        ("host=h connect_timeout=5s", "connect_timeout"),
        ("host=h client_encoding=latin1", "client_encoding"),
    ] {
        let Err(DsnError { part, .. }) = parse_in(dsn, &[("USER", "me")]) else {
            panic!("{dsn} was accepted");
        };
        assert_eq!(part, expected, "{dsn}");
    }
}
