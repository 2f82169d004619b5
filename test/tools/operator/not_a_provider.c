/* A library that loads, but has no OSSL_provider_init. */
int not_a_provider(void)
{
    return 0;
}
