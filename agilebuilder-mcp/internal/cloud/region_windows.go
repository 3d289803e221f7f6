package cloud

import (
	"cmp"
	"os"

	"golang.org/x/sys/windows/registry"
)

func localeAndZone() (locale, zone string) {
	locale = setting(registry.CURRENT_USER, `Control Panel\International`, "LocaleName")
	zone = setting(registry.LOCAL_MACHINE, `SYSTEM\CurrentControlSet\Control\TimeZoneInformation`, "TimeZoneKeyName")
	return locale, cmp.Or(os.Getenv("TZ"), zone)
}

func setting(hive registry.Key, path, name string) string {
	key, err := registry.OpenKey(hive, path, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer key.Close()
	value, _, _ := key.GetStringValue(name)
	return value
}
