import { usePathname } from "wouter/use-browser-location";

/** The key that ends the path. A key may be any text, and the router's own parameters leave "/" and "?" encoded. */
export const useKey = () => decodeURIComponent(usePathname().split("/").at(-1)!);
