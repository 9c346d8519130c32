# KIND NAME... Notes what labrig has added to the system, a line for each.
# --forget LINE... Takes lines out of the record. When none is left, labrig's key is deleted.
if ($args[0] -ne '--forget') { return Add-Record $args[0] @($args | Select-Object -Skip 1) }
$forgotten = $args
$lines = [string[]] @(Get-Registry $RecordKey Added | Where-Object { $_ -and $_ -notin $forgotten })
if ($lines -notmatch '^format ') {
    [Microsoft.Win32.Registry]::SetValue("HKEY_LOCAL_MACHINE\$RecordKey", 'Added', $lines, 'MultiString')
} else {
    [Microsoft.Win32.Registry]::LocalMachine.DeleteSubKeyTree($RecordKey, $false)
}
