apiVersion: v1
kind: ConfigMap
metadata:
  name: catalogue-haproxy
  namespace: shop
data:
  haproxy.cfg: |
    global
      maxconn 2000

    defaults
      mode http
      timeout connect 5s
      timeout client 60s
      timeout server 60s
      timeout queue 5s

    frontend http
      bind :8080
      use_backend probes if { path /ping }
      default_backend users

    # Users get 9 of the 10 workers, and 18 more of them may wait. The rest are refused at once.
    backend users
      http-request return status 503 hdr Retry-After 1 content-type text/plain string busy if { queue ge 18 }
      server nginx 127.0.0.1:8081 maxconn 9

    # The tenth worker is always free, so a probe fails only when the pool is really stuck.
    backend probes
      server nginx 127.0.0.1:8081
