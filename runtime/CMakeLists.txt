dspc_embed(Files.inc *.c *.h)
