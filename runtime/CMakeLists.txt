dspc_embed(Files.inc *.c *.h)
dspc_embed(Verify.inc verify.c)
