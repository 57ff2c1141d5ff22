/** Another agent's name for a provider, as the name of a custom endpoint. */
export const endpointName = (id: string) => id.toLowerCase().replace(/[^a-z0-9]+/g, "-").slice(0, 32);
