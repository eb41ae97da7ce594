# A real PostgreSQL for the tests. It starts on first use, and stops when they end. It opens no
# port: its only socket is in its own temporary folder, which no other user may enter.

postgres <- new.env()

# Each connection sees only its own temporary tables, so no test meets another's.
connect_to_postgres <- function(..., connect = DBI::dbConnect) {
  if (is.null(postgres$folder)) postgres$folder <- start_postgres()
  connect(
    RPostgres::Postgres(), host = postgres$folder, port = 5432, user = "tester",
    dbname = "postgres", options = "-c search_path=pg_temp", ...
  )
}

start_postgres <- function() {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not(all(nzchar(Sys.which(c("initdb", "pg_ctl")))), "PostgreSQL is not on the PATH")
  # Not in tempdir(), which only its owner may enter, and whose path may be too long for a socket.
  folder <- tempfile("ridgecv-postgres-", "/tmp")
  dir.create(folder, mode = "0700")
  withr::defer(unlink(folder, recursive = TRUE), teardown_env())
  # PostgreSQL refuses to run as root.
  as_user <- if (Sys.info()[["effective_user"]] == "root") c("runuser", "-u", "nobody", "--")
  if (!is.null(as_user)) system2("chown", c("nobody", shQuote(folder)))
  run <- function(program, ...) {
    command <- c(as_user, Sys.which(program), "-D", file.path(folder, "data"), ...)
    output <- withr::with_dir(folder, system2(command[1], shQuote(command[-1]), TRUE, TRUE))
    if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  }
  run("initdb", "--username=tester", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
  settings <- paste("-c listen_addresses='' -p 5432 -F -k", shQuote(folder))
  run("pg_ctl", "start", "--wait", "--log", file.path(folder, "log"), "-o", settings)
  withr::defer(run("pg_ctl", "stop", "--mode=immediate"), teardown_env())
  folder
}
